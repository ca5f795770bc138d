import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { devNull } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { millis } from '../../sim/duration';
import { Clock } from '../../sim/engine/clock';
import type { Member } from '../../sim/organization/members';
import { Organization, type OrganizationOptions } from '../../sim/organization/organization';
import { type Served, type ServeOptions, serveAt } from '../../sim/serve';
import { runInProcess } from './in-process';
import { type Site, VirtualTime } from './virtual-time';

export const COMMAND = join(__dirname, '../../dist/cli.js');

/** A variable set to `undefined` is left out. */
export type Environment = Record<string, string | undefined>;

export interface Result {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Nothing of the user's AWS set-up is passed on. */
export const SEALED: Environment = {
  PATH: process.env.PATH,
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_EC2_METADATA_DISABLED: 'true',
};

export interface Running {
  readonly result: Promise<Result>;
  /** Resolves with the output so far, once it matches. */
  says(pattern: RegExp): Promise<string>;
}

export interface Signalled extends Running {
  /** Calls the command's own handlers. */
  signal(name: NodeJS.Signals): void;
  /** Gives it a terminal, at which these keys are typed. Call it before the clock moves. */
  atTerminal(keys: string): void;
}

export interface Started extends Running {
  readonly child: ChildProcessWithoutNullStreams;
}

function listenTo(streams: Record<'stdout' | 'stderr', Readable>, exitCode: Promise<number | null>): Running {
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    streams[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const result = exitCode.then((code) => ({ code, ...output }));
  const says = (pattern: RegExp): Promise<string> =>
    new Promise((resolve, reject) => {
      const look = (): void => {
        if (pattern.test(output.stdout + output.stderr)) resolve(output.stdout + output.stderr);
      };
      for (const stream of [streams.stdout, streams.stderr]) stream.on('data', look);
      look();
      result.then(() => reject(new Error(`It ended without saying ${pattern}:\n${output.stdout}${output.stderr}`)));
    });
  return { result, says };
}

/** Starts the built command as a process of its own, for tests of signals, pipes, TMPDIR and `demo`. */
export function start(args: readonly string[], env: Environment = {}): Started {
  const child = spawn(process.execPath, [COMMAND, ...args], { env: { ...SEALED, ...env } });
  const exitCode = once(child, 'close').then(([code]) => code);
  return { child, ...listenTo(child, exitCode) };
}

/** Starts the built command inside this process, which is several times quicker. */
export function startInProcess(args: readonly string[], env: Environment = {}): Running {
  const { code, ...streams } = runInProcess(COMMAND, args, { ...SEALED, ...env });
  return listenTo(streams, code);
}

/** Runs the built command with no credentials and no stack, unless `env` gives them. */
export function run(args: readonly string[], env?: Environment): Promise<Result> {
  return startInProcess(args, env).result;
}

export function expectOneLine(result: Result, code: number, says: RegExp) {
  expect(result).toEqual({ code, stdout: '', stderr: expect.stringMatching(/^error: .*\n$/) });
  expect(result.stderr).toMatch(says);
}

export interface Commands {
  run: typeof run;
  startInProcess(args: readonly string[], env?: Environment): Signalled;
}

/** The answer of a command that must succeed and warn of nothing. */
export async function jsonFrom({ run }: Commands, ...args: string[]) {
  const { code, stdout, stderr } = await run([...args, '--json']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}

/**
 * The built command on the site's clock, with its requests answered in memory. The clock moves only while a test awaits
 * `result` or `says`, and stops where that is met, so the test can act at that very moment.
 */
export function commandsAt(site: Site, environment: Environment): Commands {
  const time = new VirtualTime(site);
  const startInProcess = (args: readonly string[], env?: Environment): Signalled => {
    const { code, signal, atTerminal, ...streams } = runInProcess(
      COMMAND,
      args,
      { ...SEALED, ...environment, ...env },
      time.world(),
    );
    const { result, says } = listenTo(streams, code);
    return {
      get result() {
        return time.passUntil(result);
      },
      says: (pattern) => time.passUntil(says(pattern)),
      signal,
      atTerminal,
    };
  };
  return { startInProcess, run: (args, env) => startInProcess(args, env).result };
}

export interface Stage extends Served, Commands {
  /** A process of its own is on the wall clock, and the stack stands still for it. */
  start: typeof start;
}

export interface StageOptions extends ServeOptions {
  /** The stack's past ends at the start of this minute. @default the wall clock */
  readonly now?: number;
}

/** A local stack, and the built command pointed at it. `stop` rejects if the stack had a violation. */
export async function stage({ now = Date.now(), ...options }: StageOptions = {}): Promise<Stage> {
  const served = await serveAt(now - (now % millis('1m')), options);
  const { clock, engine, environment } = served;
  return {
    ...served,
    ...commandsAt({ clock, answer: (request) => engine.answer(request, { name: 'outside' }) }, environment),
    start: (args, env) => start(args, { ...environment, ...env }),
    async stop() {
      await served.stop();
      if (engine.violations.length > 0) throw new Error(engine.violations.map(({ message }) => message).join('\n'));
    },
  };
}

/** A stage that all the file's tests share. It can be used from the first hook on. */
export function sharedStage(options?: StageOptions): Stage {
  const shared = {} as Stage;
  beforeAll(async () => Object.assign(shared, await stage(options)));
  afterAll(() => shared.stop());
  return shared;
}

export interface OrganizationStage extends Commands {
  readonly organization: Organization;
}

/** A local organization, and the built command as the management account's administrator, unless `env` has other keys. */
export async function organizationStage(
  members: readonly Member[],
  options: OrganizationOptions = {},
): Promise<OrganizationStage> {
  const clock = new Clock(Date.now());
  const organization = await Organization.start(members, { ...options, now: () => clock.now() });
  const site: Site = { clock, answer: (request) => organization.answer(request) };
  return { organization, ...commandsAt(site, organization.environment()) };
}
