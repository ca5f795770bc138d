import { createHash, type Hash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { host, hostRequire } from './host';

type Context = Record<string, string | string[]>;

/** Whether this code runs inside `dist/cli.js`, and not from its sources. */
const IS_BUILT = basename(__dirname) === 'dist';
const ROOT = resolve(__dirname, IS_BUILT ? '..' : '../..');
const APP = join(ROOT, 'dist', 'demo-app.js');

function hashOfBuild(): Hash {
  const bundles = readdirSync(join(ROOT, 'bundles')).map((name) => join(ROOT, 'bundles', name, 'index.js'));
  const hash = createHash('sha256');
  for (const file of [APP, join(ROOT, 'package.json'), ...bundles.filter(existsSync).sort()]) {
    hash.update(`${file}\0`).update(readFileSync(file)).update('\0');
  }
  return hash;
}

let build: Hash | undefined;

/** The same for as long as the context, the built app, the handlers and CDK's version are. */
function fingerprint(context: string): string {
  build ??= hashOfBuild();
  return build.copy().update(context).digest('hex').slice(0, 20);
}

/**
 * Runs the app in this process, because loading CDK costs several times what a synth does. The app is synchronous, so
 * nothing else sees the environment that it is given, which holds nothing of the user's AWS or CDK set-up.
 */
function runApp(outdir: string, context: string): void {
  const { env } = host.process;
  // CDK's template validator takes two thirds of a synth, and changes nothing in the template.
  host.process.env = { CDK_OUTDIR: outdir, CDK_CONTEXT_JSON: context, CDK_VALIDATION: 'false' };
  try {
    hostRequire(APP);
  } finally {
    host.process.env = env;
    delete hostRequire.cache[hostRequire.resolve(APP)];
  }
}

let scratch: string | undefined;

/** An installed package may be read-only, so its assemblies go in a temporary folder that lasts as long as the process. */
function cacheFolder(): string {
  if (!IS_BUILT) return join(ROOT, '.cache', 'assemblies');
  if (scratch === undefined) {
    const folder = mkdtempSync(join(tmpdir(), 'ecs-watchdog-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    scratch = folder;
  }
  return scratch;
}

/** Returns the cloud assembly of the built app, synthesizing it only if the build or the context is new. */
export async function synthesize(context: Context = {}): Promise<string> {
  const contextJson = JSON.stringify(context);
  const assembly = join(cacheFolder(), fingerprint(contextJson));
  if (existsSync(assembly)) return assembly;

  mkdirSync(cacheFolder(), { recursive: true });
  const draft = mkdtempSync(`${assembly}-`);
  try {
    runApp(draft, contextJson);
    // The rename is atomic, so a parallel process sees a whole assembly or none.
    renameSync(draft, assembly);
  } catch (error) {
    if (!existsSync(assembly)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return assembly;
}
