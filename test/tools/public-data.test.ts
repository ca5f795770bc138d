import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { MINUTE, SECOND } from '../../lambda/core/time';
import { ALERTS, NAMES } from '../../tools/public-data/logs/judges';
import { setIn } from '../../tools/public-data/sets';
import { scratchFolder } from '../scratch';

const scratch = scratchFolder();
const iso = (at: number) => new Date(at).toISOString();

/** Ten minutes, with the messages 30 seconds apart. */
function stretch(id: string, messages: string[], gap = 30 * SECOND) {
  const lines = messages.map((message, index) => [iso(index * gap), 'web', message]);
  return { id, start: iso(0), end: iso(10 * MINUTE), lines };
}

function folderOf(stretches: ReturnType<typeof stretch>[]) {
  const folder = mkdtempSync(join(scratch, 'set-'));
  const cases = stretches.map(({ id }) => ({ id, service: 'nova', label: 'quiet', past: ['past'], after: id }));
  for (const [name, rows] of Object.entries({ cases, stretches }))
    writeFileSync(join(folder, `${name}.jsonl.gz`), gzipSync(rows.map((row) => JSON.stringify(row)).join('\n')));
  return folder;
}

async function judgesThatFlag(stretches: ReturnType<typeof stretch>[]) {
  const folder = folderOf(stretches);
  const outcomes = await setIn(folder).play(folder);
  return Object.fromEntries(outcomes.map(({ name, flags }) => [name, Object.keys(flags).filter((key) => flags[key])]));
}

test('a set of logs is played to the signal and to the two simple rules', async () => {
  const [usual, fresh] = ['ERROR no stock of item 7', 'ERROR the ledger is locked'];
  const [any, doubles] = ['Any ERROR line', 'The error count doubles'];
  expect(
    await judgesThatFlag([
      stretch('past', ['INFO sold', usual]),
      stretch('clean', ['INFO sold']),
      stretch('more', Array(5).fill(usual)),
      stretch('four', Array(4).fill(fresh)),
      stretch('five', Array(5).fill(fresh)),
    ]),
  ).toEqual({
    past: [any],
    clean: [],
    more: [any, doubles],
    four: [NAMES, any, doubles],
    five: [NAMES, ALERTS, any, doubles],
  });
});

test('the past is read newest first, until its pages are spent', async () => {
  const [early, late] = ['ERROR the ledger is locked', 'ERROR no stock'];
  const flood = Array(70).fill(`ERROR too large: "${'x'.repeat(100_000)}"`);
  const past = stretch('past', [early, ...flood, late], SECOND);
  const flagged = await judgesThatFlag([past, stretch('early', [early]), stretch('late', [late])]);
  expect(flagged.early).toContain(NAMES);
  expect(flagged.late).not.toContain(NAMES);
});
