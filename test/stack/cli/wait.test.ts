/** What the stack's table adds to a gate. */

import { join } from 'node:path';
import { DEFAULT_START } from '../../../sim/defaults';
import type { Past } from '../../../sim/serve';
import { run, sharedStage } from '../../cli/stage';
import { scratchFolder } from '../../scratch';

const deployed = (name: string, then): Past => ({
  lasts: '2h',
  *story(ecs) {
    const alarm = ecs.alarms.create(name);
    const service = ecs.runningService({ name, desired: 2, tags: { 'watchdog:alarms': name } });
    yield service.deploy();
    yield '3m';
    yield* then(alarm, service);
  },
});

const PASTS = [
  deployed('well', () => []),
  // Two hours later, only the table shows it.
  deployed('blipped', function* (alarm) {
    alarm.fire();
    yield '8m';
    alarm.clear();
  }),
  // To a new gate, this alarm fired before the newest deployment and says nothing of it.
  deployed('inherited', function* (alarm, service) {
    alarm.fire();
    yield '20m';
    service.deploy();
  }),
];

const folder = scratchFolder();
const local = sharedStage({ pasts: PASTS, now: DEFAULT_START });

test.each([
  ['well', 0, { status: 'done' }],
  ['blipped', 4, { verdict: 'bad', reason: 'The stack found the deployment bad. It raised alarm-in-gap.' }],
  ['inherited', 4, { verdict: 'unproven', reason: expect.stringMatching(/stack has a .* alarm-in-gap alert open/) }],
])('two hours late, wait %s exits with %i, and so does its replay', async (name, code, answer) => {
  const path = join(folder, `${name}.jsonl`);
  const result = await local.run(['wait', `prod/${name}`, '--json', '--record', path]);
  expect(JSON.parse(result.stdout)).toMatchObject({ ...answer, stack: { read: true } });
  expect(result.code).toBe(code);
  expect(await run(['replay', path, '--json'])).toEqual(result);
});

test('a table that cannot be read is done without', async () => {
  const { code, stdout, stderr } = await local.run(['wait', 'prod/blipped', '--json', '--table', 'absent']);
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, stack: { read: false } });
  expect(stderr).toContain("note: The stack's alerts and verdict were not read.");
});
