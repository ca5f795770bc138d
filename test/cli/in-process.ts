import { Console } from 'node:console';
import { EventEmitter } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { host, hostRequire, instantiate } from '../../sim/engine/host';

/**
 * Runs a fresh copy of the built command in this process, with its own arguments, environment, output and exit code.
 * That costs a fraction of what a new process does, because the code is already compiled. Node's own modules still see
 * the real environment, so a test of TMPDIR or of an unhandled signal needs a real process. `world` takes the place of Node's
 * globals and modules.
 */
export function runInProcess(
  file: string,
  args: readonly string[],
  variables: Record<string, string | undefined>,
  world: { require(id: string): unknown } = { require: hostRequire },
) {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const { version, versions, platform, arch, release, execPath, pid, nextTick, hrtime, cwd } = host.process;
  const process = Object.assign(new EventEmitter(), {
    ...{ version, versions, platform, arch, release, execPath, pid, nextTick, hrtime, cwd, stdout, stderr },
    argv: [execPath, file, ...args],
    execArgv: [],
    env: Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== undefined)),
    exitCode: 0,
    emitWarning: (warning) => stderr.write(`${warning}\n`),
  });
  const scope = {
    ...world,
    process,
    console: new Console(stdout, stderr),
    require: (id: string) => (/^(node:)?process$/.test(id) ? process : world.require(id)),
    __filename: file,
    __dirname: dirname(file),
  };
  const readSource = () => readFileSync(file, 'utf8').replace(/^#!.*/, '');
  const { ended } = instantiate<{ ended: Promise<void> }>(file, readSource, scope);
  const code = ended
    .then(() => Promise.all([finished(stdout.end()), finished(stderr.end())]))
    .then(() => process.exitCode);
  const atTerminal = (keys: string) => {
    const stdin = new PassThrough();
    for (const stream of [stdin, stderr]) Object.assign(stream, { isTTY: true });
    Object.assign(process, { stdin });
    stdin.write(keys);
  };
  return { stdout, stderr, code, atTerminal, signal: (name: NodeJS.Signals) => process.emit(name) };
}
