import { readFileSync } from 'node:fs';
import { ALERTS } from '../lambda/alerts/kinds';
import { generatedLines, RUNBOOK, withGeneratedLines } from '../tools/runbook/generate';

const runbook = readFileSync(RUNBOOK, 'utf8');

test('every kind, cause and alarm has one entry, in the words of the code (npm run runbook updates them)', () => {
  expect(runbook).toBe(withGeneratedLines(runbook, generatedLines()));
});

test.each([...new Set(ALERTS.map(({ kind }) => kind))])('%s says when it opens, and when it ends', (kind) => {
  const entry = runbook.split(/^### /m).find((each) => each.startsWith(`${kind}\n`));
  expect(entry).toContain('**Opens**');
  expect(entry).toMatch(/\*\*ends\*\*|notice/i);
});
