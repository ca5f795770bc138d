import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { devNull } from 'node:os';
import { MINUTE } from '../../lambda/core/time';
import type { Engine } from '../../sim/engine';
import { LOCAL_KEYS } from '../../sim/local-keys';

const BEGUN = /^Deploying .*\n/m;
const GIVE_UP_AFTER = 2 * MINUTE;

/**
 * Runs the built command against the local stack, and gives what it printed. It is stopped once the rollback has begun,
 * because it would wait by the wall clock, which is not the stack's.
 */
export async function pasteRollback(program: string, words: readonly string[], engine: Engine): Promise<string> {
  // Nothing of the user's environment is passed on, so the command cannot reach a real account.
  const env = {
    AWS_ENDPOINT_URL: engine.endpoint,
    ...LOCAL_KEYS,
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
  };
  const child = spawn(process.execPath, [program, ...words], { env, timeout: GIVE_UP_AFTER });
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    stdout += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr += text;
    if (BEGUN.test(stderr)) child.kill();
  });
  await once(child, 'close');
  return stdout + stderr;
}
