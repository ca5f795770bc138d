/** The released commits. Each is built with its own scripts, in a folder under `.cache` that later runs reuse. */

import { execFileSync, spawnSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import type { synthesize } from '../../sim/engine';

export interface Release {
  readonly commit: string;
  /** Of its state items. */
  readonly format: number;
}

/** One released commit for each format. Today's stack must deploy over each of them. */
export const RELEASES: readonly Release[] = [
  { commit: 'c7fe640', format: 1 },
  { commit: '9d9d6b7', format: 2 },
];

const ROOT = resolve(__dirname, '../..');
const CACHE = join(ROOT, '.cache', 'releases');

interface LockedPackage {
  readonly version: string;
  readonly optional?: boolean;
}

function extract(commit: string, folder: string): void {
  if (spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: ROOT }).status !== 0) {
    throw new Error(
      `Git cannot find the release ${commit}. The upgrade test needs a clone with its history: ` +
        'in a shallow one, run "git fetch --unshallow".',
    );
  }
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  const input = execFileSync('git', ['archive', commit], { cwd: ROOT, maxBuffer: Number.POSITIVE_INFINITY });
  execFileSync('tar', ['-x', '-C', draft], { input });
  renameSync(draft, folder);
}

/** Whether each package that the release locks is installed here at the same version. */
function canShareModules(folder: string): boolean {
  const readJson = <T>(file: string): T => JSON.parse(readFileSync(file, 'utf8'));
  const { packages } = readJson<{ packages: Record<string, LockedPackage> }>(join(folder, 'package-lock.json'));
  return Object.entries(packages).every(([path, { version, optional }]) => {
    const manifest = join(ROOT, path, 'package.json');
    return path === '' || (existsSync(manifest) ? readJson<LockedPackage>(manifest).version === version : optional);
  });
}

/** Where it cannot share this clone's modules, the release's set-up installs its own. */
function linkModules(folder: string): void {
  const modules = join(folder, 'node_modules');
  if (lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(modules);
  if (!existsSync(modules) && canShareModules(folder)) symlinkSync(join(ROOT, 'node_modules'), modules, 'junction');
}

/** Returns the cloud assembly of the release's app. */
export function buildRelease(commit: string, settings: Record<string, string>): Promise<string> {
  const folder = join(CACHE, commit);
  if (!existsSync(folder)) extract(commit, folder);
  linkModules(folder);
  execFileSync(process.execPath, ['scripts/setup.mjs'], { cwd: folder, stdio: ['ignore', 2, 2] });
  const release: { synthesize: typeof synthesize } = createRequire(__filename)(
    join(folder, 'sim/engine/synthesize.ts'),
  );
  return release.synthesize(settings);
}
