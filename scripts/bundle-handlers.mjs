import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { build } from 'esbuild';

/** The SDK goes inside each bundle: an older SDK in the Lambda runtime silently drops `earlySuccessCriteria`. */
export const BUNDLE_OPTIONS = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  minify: true,
  // The SDK's ES modules can be tree-shaken; its CommonJS build cannot.
  mainFields: ['module', 'main'],
  legalComments: 'none',
};

/** Writes `bundles/<handler>/index.js` for each entry point in `lambda/handlers/`. */
export async function bundleHandlers() {
  const entryPoints = readdirSync('lambda/handlers').map((file) => ({
    in: `lambda/handlers/${file}`,
    out: `${basename(file, '.ts')}/index`,
  }));
  const { outputFiles } = await build({ ...BUNDLE_OPTIONS, entryPoints, outdir: 'bundles', write: false });
  for (const { path, text } of outputFiles) {
    if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
    // Renamed into place, so that a synth running beside this one never stages half a bundle.
    mkdirSync(dirname(path), { recursive: true });
    const draft = `bundles/.${process.pid}.tmp`;
    writeFileSync(draft, text);
    renameSync(draft, path);
  }
}
