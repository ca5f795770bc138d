/** Runs the GitHub Action as a runner does, from `action.yml`, against the local stack. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { type Past, type Served, serve } from '../../../sim/serve';
import { SEALED } from '../../cli/stage';
import { serving } from '../../cli/stories';
import { scratchFolder } from '../../scratch';

const ROOT = join(__dirname, '../../..');
const ACTION = parse(readFileSync(join(ROOT, 'action.yml'), 'utf8'));
const HOSTILE = '`` ``` <img src=x> [a](b) | $(touch x)\n::error::injected';
const folder = scratchFolder();

const deployed = (name: string, errors: number): Past => ({
  lasts: '15m',
  story: serving(({ traffic }) => traffic.change({ errors }), { jitter: 0, errors: 0 }, { name, desired: 2 }),
});

let local: Served;
beforeAll(async () => {
  local = await serve({ pasts: [deployed('well', 0), deployed('failing', 0.5)] });
});
afterAll(() => local.stop());

async function runAction(given: Record<string, string>) {
  expect(Object.keys(ACTION.inputs)).toEqual(expect.arrayContaining(Object.keys(given)));
  const cwd = mkdtempSync(join(folder, 'job-'));
  const files = { GITHUB_OUTPUT: join(cwd, 'output'), GITHUB_STEP_SUMMARY: join(cwd, 'summary') };
  const inputs = Object.keys(ACTION.inputs).map((name) => [
    `INPUT_${name.toUpperCase()}`,
    given[name] ?? ACTION.inputs[name].default ?? '',
  ]);
  const env = { ...SEALED, ...local.environment, ...files, ...Object.fromEntries(inputs) };
  const child = spawn(process.execPath, [join(ROOT, ACTION.runs.main)], { cwd, env });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log += text));
  const [code] = await once(child, 'close');
  const lines = readFileSync(files.GITHUB_OUTPUT, 'utf8').trimEnd().split('\n');
  const outputs = Object.fromEntries(lines.map((line) => line.split(/=(.*)/)));
  expect(Object.keys(outputs)).toEqual(Object.keys(ACTION.outputs));
  return { code, log, outputs, summary: readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8') };
}

const gating = (service: string) => ({
  service,
  cluster: 'prod',
  interval: '1s',
  'task-definition-arn': `arn:aws:ecs:us-east-1:111122223333:task-definition/${service}:2`,
});

test('a deployment that works is proven, and the summary has its traffic', async () => {
  const { code, outputs, summary } = await runAction({ ...gating('well'), until: 'proven' });
  expect(outputs).toMatchObject({ verdict: 'good', 'proven-by': 'traffic', status: 'done', 'exit-code': '0' });
  expect(code).toBe(0);
  expect(summary).toMatch(/\n\| Traffic \|.*\n\| --- \|.*\n\| Before \| 900 \| 0\\\.0\\% .*\n\| After \| 900 /);
}, 180_000);

test('one that fails requests fails the step, which still has its outputs', async () => {
  const { code, outputs, summary, log } = await runAction(gating('failing'));
  expect(outputs).toMatchObject({ verdict: 'bad', 'proven-by': '', status: 'alerting', 'exit-code': '4' });
  expect(code).toBe(4);
  expect(summary).toMatch(/\| Regression \| 900 \| \d\d\\\.\d\\% .*```text\n\[CRITICAL\]/s);
  expect(log).toMatch(/\n::error::traffic-regression: is failing \d\d%25/);
});

test('an empty task definition is refused, and does not mean the newest deployment', async () => {
  const { code, outputs } = await runAction({ ...gating('well'), 'task-definition-arn': '' });
  expect({ code, outputs }).toMatchObject({ code: 2, outputs: { verdict: '', status: 'error', 'exit-code': '2' } });
});

test('an input stays text in the summary and the log', async () => {
  const { code, summary, log } = await runAction({ ...gating('well'), service: HOSTILE });
  expect(code).not.toBe(0);
  expect(summary).toContain('\\<img src\\=x\\> \\[a\\]\\(b\\) \\| \\$\\(touch x\\)');
  const heeded = log.replace(/^::stop-commands::(.*)\n[\s\S]*\n::\1::\n/m, '');
  expect(heeded).toMatch(/^::error::error: [^\n]*\n$/);
});
