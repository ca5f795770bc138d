/** Runs other makers' programs away from the user's own AWS set-up, and reports each step. */

import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LOCAL_KEYS } from '../sim/local-keys';

/** With an empty home and none of the user's variables, no profile, proxy or endpoint of theirs is in force. */
export function isolatedEnvironment(home: string, region: string): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    HOME: home,
    ...LOCAL_KEYS,
    AWS_REGION: region,
    AWS_DEFAULT_REGION: region,
    AWS_CONFIG_FILE: join(home, 'absent'),
    AWS_SHARED_CREDENTIALS_FILE: join(home, 'absent'),
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    CDK_DISABLE_VERSION_CHECK: 'true',
    CDK_S3_FORCE_PATH_STYLE: '1',
  };
}

export function passed(step: string): void {
  console.log(`ok ${process.uptime().toFixed(0).padStart(4)}s  ${step}`);
}

/** It goes when this process ends. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'ecs-watchdog-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Gives the temporary home that this process and its children have from now on. */
export function isolate(region: string): string {
  const home = temporaryFolder();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

  const environment = isolatedEnvironment(home, region);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, environment);
  return home;
}

export async function run(file: string, args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(file, args, { cwd: process.env.HOME, timeout: 300_000 })).stdout;
  } catch (error) {
    const { message, stdout } = error as Error & { stdout: string };
    throw new Error(`${message}\n${stdout}`);
  }
}
