/** Secrets and personal data in every position of a log line, and everywhere that they could come out. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { Answer, summaryOf } from '../../../action/summary';
import { DEFAULT_START } from '../../../sim/defaults';
import type { Past } from '../../../sim/serve';
import { sharedStage } from '../../cli/stage';
import { scratchFolder } from '../../scratch';

/** Each has `zq` in it. Plain words are among them, since no masking would take those for values. */
const PLANTED = ['zqhorsebattery', 'Zqana Zqsouza', 'zq.ana@example.com', 'ghp_Zq81LmWx0Tt5', 'ZQSECRET'];
const LEAK = /zq(?:horse|ana|souza|\.ana|81Lm|secret)/i;

const traceback = (s) => [
  'Traceback (most recent call last):',
  `  File "/home/${s}/jobs.py", line 7, in ${s}`,
  `    charge("${s}")`,
  `KeyError: ${s}`,
];
const POSITIONS = {
  level: (s) => [JSON.stringify({ level: s, severity: 'ERROR', msg: 'no level' })],
  besideTheLevel: (s) => [`[${s}] ERROR:${s} beside`],
  logger: (s) => [`2026-01-05 09:00:00 ERROR ${s}.Billing - declined`],
  message: (s) => [`ERROR ${s}`],
  logfmt: (s) => [`level=error logger=${s} msg="${s}" err="${s}" ${s}=1`],
  json: (s) => [JSON.stringify({ level: 50, [s]: s, msg: s, err: { type: s, message: s, code: s, stack: s } })],
  exception: (s) => [`com.${s}.IllegalStateException: ${s}`, `\tat com.${s}.run(${s}.java:1)`, `Caused by: ${s}: ${s}`],
  traceback,
  envelope: (s) => [JSON.stringify({ container_name: s, [s]: s, log: `ERROR ${s} in an envelope` })],
  ordinary: (s) => [`INFO ${s} errors=0`],
};

const FIRELENS = {
  logDriver: 'awsfirelens',
  options: { Name: 'cloudwatch_logs', log_group_name: '/ecs/lens', log_stream_prefix: "it's-", token: PLANTED[0] },
} as const;

const pastOf = (name, spec): Past => ({
  lasts: '1m',
  *story(ecs) {
    const service = ecs.runningService({ name, desired: 1, ...spec }, '2d');
    ecs.logs(service, { line: `ERROR as usual for ${PLANTED.join(' ')}`, every: '10m' });
    const deployment = service.deploy();
    ecs.logs(deployment.destination, { lines: traceback(PLANTED[0]), every: '10s', fromAge: '9500ms' });
    for (const [index, linesOf] of Object.values(POSITIONS).entries()) {
      const lines = (repeat) => linesOf(PLANTED[repeat % PLANTED.length]);
      ecs.logs(deployment.destination, { lines, every: '20s', fromAge: `${500 * (index + 1)}ms` });
    }
    yield deployment;
  },
});

const folder = scratchFolder();
const SERVICES = ['plain', 'lens'];
const waits = {};
const pasts = [pastOf('plain', {}), pastOf('lens', { logConfiguration: FIRELENS })];
const local = sharedStage({ pasts, now: DEFAULT_START, settings: { 'watchdog:logGroups': '/ecs/*' } });

beforeAll(async () => {
  for (const name of SERVICES)
    waits[name] = await local.run(['wait', name, '--until', 'proven', '--record', join(folder, name)]);
  await local.engine.runUntil(DEFAULT_START + 15 * 60_000);
});

const COMMAND = /aws logs filter-log-events --region us-east-1 --log-group-name \/ecs\/\w+ --log-stream-names /;

function expectTold(text: string) {
  expect(text).toMatch(/\b[\da-f]{8}\b.*?KeyError/s);
  expect(text).not.toMatch(LEAK);
}

test('each planted text would be noticed', () => {
  expect(PLANTED.filter((text) => !LEAK.test(text))).toEqual([]);
});

test('the stack tells the errors, and no text of theirs is in an alert, an event, the table or its own log', async () => {
  const { published, busEvents, logs, executions } = local.engine;
  expect(published.filter(({ attributes }) => attributes.kind === 'log-errors')).toHaveLength(2);
  for (const told of [published, busEvents, await local.engine.scanTable()]) expectTold(JSON.stringify(told));
  expect(logs.length).toBeGreaterThan(0);
  expect(JSON.stringify([logs, executions, local.engine.queueMessages()])).not.toMatch(LEAK);
});

describe.each(SERVICES)('%s', (name) => {
  test('wait tells them, its recording has no text, and the replay is the same', async () => {
    const { code, stdout, stderr } = waits[name];
    expect(code).toBe(10);
    expectTold(stdout + stderr);
    expect(stdout).toMatch(/\nLOGS +TYPE +COUNT +FIRST\n[\da-f]{8} +KeyError +\d+ /);
    const recording = readFileSync(join(folder, name), 'utf8');
    expect(recording).toContain('logs:FilterLogEvents');
    expectTold(recording);
    expect(await local.run(['replay', join(folder, name)])).toMatchObject({ code, stdout });
  });

  test("wait's JSON, and so the job's summary, has the commands", async () => {
    const { stdout } = await local.run(['replay', join(folder, name), '--json']);
    expectTold(stdout);
    const summary = summaryOf({ ...Answer.parse(JSON.parse(stdout)), alerts: [] });
    expect(summary).toMatch(COMMAND);
  });

  test.each([['show'], ['backtest'], ['report', '--output', '-']])('%s tells them with no text', async (...words) => {
    const { code, stdout, stderr } = await local.run([...words, name]);
    expect(code).toBe(0);
    expectTold(stdout + stderr);
    expect(stdout).toMatch(COMMAND);
  });

  test.each(['show', 'backtest', 'history'])('%s --json does too', async (command) => {
    expectTold((await local.run([command, name, '--json'])).stdout);
  });
});

test('a new error is a suspicion, so a gate that asks for no proof warns and passes', async () => {
  const { code, stdout } = await local.run(['wait', 'plain', '--until', 'soaked']);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/Warning: It logs \d+ errors that/) });
});

test("a stream's name is quoted for the shell", async () => {
  expect((await local.run(['show', 'lens'])).stdout).toContain(`--log-stream-names 'it'\\''s-app-firelens-`);
});

test('the CSV has them in a column after the released ones', async () => {
  const { stdout } = await local.run(['history', 'plain', '--csv']);
  const [header, row] = parse(stdout);
  expect(header.indexOf('newErrors')).toBe(header.indexOf('provenBy') + 1);
  expect(row[header.indexOf('newErrors')]).toMatch(/^[\da-f]{8}:\d+:KeyError [\da-f]{8}:\d+:/);
  expect(stdout).not.toMatch(LEAK);
});
