/** What the commands that play many runs have in common: a pool of processes, and options that count. */

import { fork, type Serializable } from 'node:child_process';
import { InvalidArgumentError } from 'commander';

export type Answer<Result> = { readonly result: Result } | { readonly error: string };

interface Batch<Job, Result> {
  /** A module that exports `runJob`, which takes a job and promises its result. */
  readonly file: string;
  readonly workers: number;
  report(job: Job, answer: Answer<Result>): void;
}

/** Every run loads the handlers afresh, and a new process gives that memory back. */
const JOBS_A_PROCESS = 40;

/** Nearly all that a run allocates dies young, and V8's default spends a sixth of the time collecting it. */
const LARGE_YOUNG_HEAP = '--max-semi-space-size=128';

/** Takes jobs off `waiting` in one process. If that dies, the job that it was on has failed. */
function work<Job extends Serializable, Result>(waiting: Job[], { file, report }: Batch<Job, Result>): Promise<void> {
  const child = fork(__filename, [file], { execArgv: [...process.execArgv, LARGE_YOUNG_HEAP] });
  let taken = 0;
  let job: Job | undefined;
  const next = (): void => {
    job = taken++ < JOBS_A_PROCESS ? waiting.shift() : undefined;
    if (job === undefined) child.kill();
    else child.send(job);
  };
  child.on('message', (answer: Answer<Result>) => {
    if (job !== undefined) report(job, answer);
    next();
  });
  next();
  return new Promise((resolve) => {
    child.on('exit', (code, signal) => {
      if (job !== undefined) report(job, { error: `The process died: ${signal ?? code}` });
      resolve();
    });
  });
}

export async function runJobs<Job extends Serializable, Result>(
  jobs: readonly Job[],
  batch: Batch<Job, Result>,
): Promise<void> {
  const waiting = [...jobs];
  await Promise.all(
    Array.from({ length: batch.workers }, async () => {
      while (waiting.length > 0) await work(waiting, batch);
    }),
  );
}

/** Gives the results in any order, and a line for each job that could not be played. */
export async function collectJobs<Job extends Serializable, Result>(
  jobs: readonly Job[],
  { onAnswer, ...pool }: Omit<Batch<Job, Result>, 'report'> & { onAnswer?(done: number): void },
): Promise<{ results: Result[]; errors: string[] }> {
  const [results, errors]: [Result[], string[]] = [[], []];
  const report = (job: Job, answer: Answer<Result>): void => {
    if ('error' in answer) errors.push(`Could not play ${JSON.stringify(job)}: ${answer.error}`);
    else results.push(answer.result);
    onAnswer?.(results.length + errors.length);
  };
  await runJobs(jobs, { ...pool, report });
  return { results, errors };
}

export const seedsFrom = (first: number, count: number): number[] => Array.from({ length: count }, (_, n) => first + n);

/** In a process of the pool: runs each job that the parent sends, and answers. */
function serveJobs(file: string): void {
  const { runJob }: { runJob(job: unknown): Promise<unknown> } = require(file);
  process.on('message', (job) =>
    runJob(job).then(
      (result) => process.send?.({ result }),
      (error: Error) => process.send?.({ error: error.stack ?? String(error) }),
    ),
  );
}

export function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

if (require.main === module) serveJobs(String(process.argv[2]));
