import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const RECORDS = '.cache/build';
const DRAFT = `${RECORDS}/${process.pid}.tmp`;
const RECIPE = [
  'package.json',
  'tsconfig.json',
  ...readdirSync('scripts/build').map((file) => `scripts/build/${file}`),
];

/** Renamed into place, so that a process running beside this one never reads half a file. */
function publish(path, text) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(DRAFT, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(DRAFT, path);
}

/** The file system's clock, which can lag the process's. */
function fileTime() {
  mkdirSync(RECORDS, { recursive: true });
  writeFileSync(DRAFT, '');
  const { ctimeMs } = statSync(DRAFT);
  rmSync(DRAFT);
  return ctimeMs;
}

function isFresh({ startedAt, inputs, outputs }) {
  const isOlder = (path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs < startedAt;
  return [...RECIPE, ...inputs].every(isOlder) && outputs.every(existsSync);
}

/**
 * Runs `make` unless nothing that it read last time has changed since, and returns the paths that it read. `make` gives
 * `{ inputs, files }`, where `files` maps each path to its text.
 */
export async function keepFresh(name, make) {
  const record = `${RECORDS}/${name}.json`;
  const last = existsSync(record) ? JSON.parse(readFileSync(record, 'utf8')) : undefined;
  if (last && isFresh(last)) return last.inputs;

  const startedAt = fileTime();
  const { inputs, files } = await make();
  for (const [path, text] of Object.entries(files)) publish(path, text);
  for (const path of last?.outputs ?? []) if (!(path in files)) rmSync(path, { force: true });
  publish(record, JSON.stringify({ startedAt, inputs, outputs: Object.keys(files) }));
  return inputs;
}
