import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';

const ROOT = resolve(__dirname, '../..');
const CACHE = join(ROOT, '.cache', 'assemblies');
const SOURCES = ['bundles', 'lib', 'bin/app.ts', 'lambda/core', 'package.json'];

function filesOf(path: string): string[] {
  if (!statSync(join(ROOT, path)).isDirectory()) return [path];
  return readdirSync(join(ROOT, path))
    .sort()
    .flatMap((name) => filesOf(join(path, name)));
}

function fingerprint(context: string): string {
  const hash = createHash('sha256').update(context);
  for (const file of SOURCES.flatMap(filesOf)) hash.update(`\0${file}\0`).update(readFileSync(join(ROOT, file)));
  return hash.digest('hex').slice(0, 20);
}

/** Nothing of the user's AWS set-up is passed on, so the app cannot reach an account. */
function localEnvironment(outdir: string, context: string): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    AWS_ACCESS_KEY_ID: 'local',
    AWS_SECRET_ACCESS_KEY: 'local',
    AWS_REGION: 'us-east-1',
    AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
    AWS_CONFIG_FILE: join(outdir, 'absent'),
    AWS_SHARED_CREDENTIALS_FILE: join(outdir, 'absent'),
    AWS_EC2_METADATA_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    // CDK's template validator takes two thirds of a synth, and changes nothing in the template.
    CDK_VALIDATION: 'false',
    CDK_OUTDIR: outdir,
    CDK_CONTEXT_JSON: context,
  };
}

type Context = Record<string, string | string[]>;

async function runApp(nodeArguments: string[], cwd: string, outdir: string, context: string): Promise<void> {
  await promisify(execFile)(process.execPath, nodeArguments, { cwd, env: localEnvironment(outdir, context) });
}

async function fromSources(context: Context): Promise<string> {
  const defaults: object = JSON.parse(readFileSync(join(ROOT, 'cdk.json'), 'utf8')).context;
  const contextJson = JSON.stringify({ ...defaults, ...context });
  const assembly = join(CACHE, fingerprint(contextJson));
  if (existsSync(assembly)) return assembly;

  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${assembly}-`);
  try {
    await runApp(['--import', 'tsx', 'bin/app.ts'], ROOT, draft, contextJson);
    // The rename is atomic, so a parallel process sees a whole assembly or none.
    renameSync(draft, assembly);
  } catch (error) {
    if (!existsSync(assembly)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return assembly;
}

let scratch: string | undefined;
const builtAssemblies = new Map<string, Promise<string>>();

/** An installed package may be read-only, so its assemblies go in a temporary folder that lasts as long as the process. */
function newOutdir(): string {
  if (scratch === undefined) {
    const folder = mkdtempSync(join(tmpdir(), 'ecs-watchdog-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    scratch = folder;
  }
  return mkdtempSync(join(scratch, 'assembly-'));
}

function fromBuild(context: Context): Promise<string> {
  const contextJson = JSON.stringify(context);
  let assembly = builtAssemblies.get(contextJson);
  if (!assembly) {
    const outdir = newOutdir();
    assembly = runApp([join(__dirname, 'demo-app.js')], outdir, outdir, contextJson).then(() => outdir);
    builtAssemblies.set(contextJson, assembly);
  }
  return assembly;
}

/** Returns the cloud assembly of the project's app, synthesizing it only if its sources or context are new. */
export function synthesize(context: Context = {}): Promise<string> {
  // Inside `dist/cli.js` there are no sources and no tsx to count on.
  return basename(__dirname) === 'dist' ? fromBuild(context) : fromSources(context);
}
