import { fork } from 'node:child_process';
import { join } from 'node:path';
import type { Job, Result } from './jobs';
import type { Answer } from './worker';

export interface Harvest {
  readonly results: Result[];
  /** The jobs that could not be played, and why. */
  readonly errors: string[];
}

/** Every job loads the handlers afresh, and a new process gives that memory back. */
const JOBS_A_PROCESS = 40;

function work(waiting: Job[], report: (job: Job, answer: Answer) => void): Promise<void> {
  const worker = fork(join(__dirname, 'worker.ts'));
  let taken = 0;
  let job: Job | undefined;
  const next = (): void => {
    job = taken++ < JOBS_A_PROCESS ? waiting.shift() : undefined;
    if (job) worker.send(job);
    else worker.kill();
  };
  worker.on('message', (answer: Answer) => {
    if (job) report(job, answer);
    next();
  });
  next();
  return new Promise((resolve) => {
    worker.on('exit', (code, signal) => {
      if (job) report(job, { error: `The process died: ${signal ?? code}` });
      resolve();
    });
  });
}

export async function runJobs(jobs: readonly Job[], workers: number): Promise<Harvest> {
  const waiting = [...jobs];
  const harvest: Harvest = { results: [], errors: [] };
  let done = 0;
  const report = (job: Job, answer: Answer): void => {
    if ('error' in answer) harvest.errors.push(`${JSON.stringify(job)}: ${answer.error}`);
    else harvest.results.push(...answer.results);
    if (++done % 10 === 0) console.error(`${done} of ${jobs.length} jobs`);
  };
  await Promise.all(
    Array.from({ length: workers }, async () => {
      while (waiting.length > 0) await work(waiting, report);
    }),
  );
  harvest.results.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  return harvest;
}
