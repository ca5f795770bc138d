import { Console } from 'node:console';
import { readFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { host, hostRequire } from './host';
import type { Random } from './random';
import { type Timeline, virtualGlobals } from './virtual-globals';
import { type Transport, virtualFetch, virtualRequest } from './virtual-network';

/** Everything that a function's code can touch beyond itself. */
export interface FunctionWorld {
  readonly env: Record<string, string>;
  readonly timeline: Timeline;
  readonly random: Random;
  readonly transport: Transport;
  log(text: string): void;
  exit(): void;
  /** Reports the use of something that would leave the engine, and throws. */
  refuse(what: string): never;
}

const WAYS_OUT: Record<string, string[]> = {
  child_process: ['exec', 'execFile', 'execSync', 'spawn'],
  http: ['get'],
  http2: ['connect'],
  https: ['get'],
  net: ['connect', 'createConnection'],
  tls: ['connect'],
};

function processOf({ env, log, exit }: FunctionWorld): { stdout: Writable } & Record<string, unknown> {
  const { version, versions, platform, arch, release, nextTick } = host.process;
  const stdout = new Writable({
    decodeStrings: false,
    write(chunk, _, done) {
      log(String(chunk).replace(/\n$/, ''));
      done();
    },
  });
  const emitWarning = (warning: unknown): void => log(String(warning));
  const cwd = (): string => '/var/task';
  return { env, stdout, stderr: stdout, exit, emitWarning, cwd, version, versions, platform, arch, release, nextTick };
}

function seededCrypto(random: Random): object {
  return {
    randomUUID: () => random.uuid(),
    randomBytes: (count: number) => random.bytes(count),
    randomInt: (first: number, second?: number) =>
      second === undefined ? random.between(0, first - 1) : random.between(first, second - 1),
    getRandomValues(array: ArrayBufferView) {
      new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(random.bytes(array.byteLength));
      return array;
    },
  };
}

/** The globals and the `require` of one execution environment. No real global is changed. */
export function functionScope(world: FunctionWorld): { require(id: string): unknown } {
  const time = virtualGlobals(world.timeline, world.random.next);
  const process = processOf(world);
  const crypto = seededCrypto(world.random);
  const request = virtualRequest(world.transport, world.timeline);
  // The SDK looks for its configuration files, and the clock cannot see a read that runs in the background.
  const promises = {
    ...hostRequire('node:fs/promises'),
    readFile: async (path: string, as: never) => readFileSync(path, as),
  };
  const replacements: Record<string, object> = {
    crypto,
    fs: { promises },
    'fs/promises': promises,
    http: { request },
    https: { request },
    perf_hooks: { performance: time.performance },
    timers: time,
    'timers/promises': {
      setTimeout: (delay: number, value: unknown) => new Promise((resolve) => time.setTimeout(resolve, delay, value)),
    },
  };
  const modules = new Map<string, unknown>([['process', process]]);
  const require = (id: string): unknown => {
    const name = id.replace(/^node:/, '');
    if (!hostRequire('node:module').isBuiltin(id)) world.refuse(`the module ${id}, which is not in its bundle`);
    if (!(name in replacements || name in WAYS_OUT || modules.has(name))) return hostRequire(id);
    if (!modules.has(name)) {
      const refusals = (WAYS_OUT[name] ?? []).map((member) => [member, () => world.refuse(`${name}.${member}`)]);
      const members = Object.getOwnPropertyDescriptors({ ...replacements[name], ...Object.fromEntries(refusals) });
      modules.set(name, Object.create(null, { ...Object.getOwnPropertyDescriptors(hostRequire(id)), ...members }));
    }
    return modules.get(name);
  };

  const globals = {
    ...time,
    process,
    crypto,
    console: new Console(process.stdout),
    fetch: virtualFetch(world.transport),
  };
  const globalObject = new Proxy({ ...globals }, { get: (own, key) => Reflect.get(key in own ? own : host, key) });
  return { ...globals, ...{ globalThis: globalObject, global: globalObject, __dirname: '/var/task' }, require };
}
