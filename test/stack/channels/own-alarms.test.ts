import POLICY from '../../../docs/examples/bus-policy.json';
import { AwsError } from '../../../sim/contracts';
import { type Engine, startEngine, synthesize } from '../../../sim/engine';
import { markupIn, paragraphsOf } from '../../../sim/teams/card';
import { surround } from '../../../sim/world';
import { EVERY_CHANNEL, RUNBOOK, SECRET } from '../../channels/stage';
import { runFor } from '../helpers';

const BUS = 'arn:aws:events:eu-west-1:999988887777:event-bus/deployments';

const EVERYWHERE = {
  ...EVERY_CHANNEL,
  'watchdog:pagerDutySecret': 'pager',
  'watchdog:teamsSecret': 'teams',
  'watchdog:eventBusArn': BUS,
};

let engine: Engine;
afterEach(() => engine.stop());

/** A new stack, whose alarms have all had their first `OK`. */
async function deploy(settings = EVERYWHERE) {
  engine = await startEngine({ assembly: await synthesize(settings), schedules: false });
  const outside = surround(engine, { settings });
  const central = engine.addBus(BUS, POLICY);
  const pass = (time) => runFor(engine, time);
  const set = (alarm, value, reason) => {
    const { name } = engine.alarms.find(({ description }) => description.includes(`"alarm: ${alarm}"`));
    engine.setAlarmState(name, value, reason);
    return pass('1m');
  };
  for (const { name } of engine.alarms) engine.setAlarmState(name, 'OK');
  await pass('1m');
  const heard = () => ({
    slack: outside.slack.posts.map(({ message }) => message.text),
    teams: outside.teams.posts.map(({ card }) => paragraphsOf(card)[0].replace(/^\S+ /, '')),
    bus: central.map(({ detail }) => detail.title),
  });
  const incidents = () => outside.pagerDuty.incidents.map(({ resolvedAt }) => (resolvedAt ? 'resolved' : 'open'));
  return { ...outside, central, pass, set, heard, incidents };
}

const titles = (alarm) => [
  `[CRITICAL] 111122223333: ecs-watchdog in us-east-1: its own alarm ${alarm} is firing`,
  `[RESOLVED] 111122223333: ecs-watchdog in us-east-1: its own alarm ${alarm} is OK again`,
];
const onEach = (messages) => ({ slack: messages, teams: messages, bus: messages });
const logged = (text) => engine.logs.filter((line) => line.text.includes(text));

test('the first OK of a new alarm says nothing', async () => {
  const { heard, pagerDuty } = await deploy();
  expect([heard(), pagerDuty.requests, engine.invocations]).toEqual([onEach([]), [], []]);
});

test.each([
  ['loops-failing', 'ALARM'],
  ['sweep-stopped', 'INSUFFICIENT_DATA'],
])('%s, in %s, reaches each receiver once with no table and no loop, and its OK resolves', async (alarm, state) => {
  const { set, heard, incidents, slack, teams, pagerDuty, central } = await deploy();
  const error = new AwsError('AccessDeniedException', 'Denied');
  engine.intercept({
    before: ({ service, caller }) => (service === 'dynamodb' && /Chat|Forward/.test(caller) ? { error } : undefined),
  });
  await set(alarm, state);
  expect(incidents()).toEqual(['open']);
  await set(alarm, 'OK');

  expect(incidents()).toEqual(['resolved']);
  expect(heard()).toEqual(onEach(titles(alarm)));
  const link = `${RUNBOOK}#alarm-${alarm}`;
  expect(JSON.stringify(slack.posts[1])).toContain(`<${link}|Runbook>`);
  expect(teams.posts[0].card.actions).toMatchObject([{ url: link }]);
  expect(pagerDuty.incidents[0].triggers).toMatchObject([
    { payload: { summary: titles(alarm)[0], severity: 'critical' }, links: [{ href: link }] },
  ]);
  const detail = { version: 1, alarm, account: '111122223333', region: 'us-east-1' };
  expect(central).toMatchObject(
    [true, false].map((firing) => ({
      source: 'ecs-watchdog',
      'detail-type': 'Watchdog Alarm',
      detail: { ...detail, firing, text: expect.stringContaining(link) },
    })),
  );
  expect(Object.keys(central[0].detail).sort().join(' ')).toBe(
    'account alarm alarmName at eventId firing region text title version',
  );
  // CloudWatch itself tells the topics, and so Amazon Q.
  expect([engine.published, engine.busEvents, engine.executions, engine.queueMessages()]).toEqual([[], [], [], []]);
});

test('every alarm has an incident of its own, also when all fire together', async () => {
  const { pass, heard, incidents } = await deploy();
  for (const value of ['ALARM', 'OK']) {
    for (const { name } of engine.alarms) engine.setAlarmState(name, value);
    await pass('2m');
  }
  expect(incidents()).toEqual(engine.alarms.map(() => 'resolved'));
  expect(Object.values(heard()).map((each) => new Set(each).size)).toEqual(Array(3).fill(engine.alarms.length * 2));
});

test("an alarm that is not the stack's is not passed on", async () => {
  const { pass, heard } = await deploy();
  const detail = { alarmName: `${engine.alarms[0].name}-other`, state: { value: 'ALARM' } };
  engine.surroundings.emit({ source: 'aws.cloudwatch', 'detail-type': 'CloudWatch Alarm State Change', detail });
  await pass('1m');
  expect(heard()).toEqual(onEach([]));
});

test("an alarm's reason stays text", async () => {
  const { set, slack, teams } = await deploy();
  await set('backlog', 'ALARM', '<!channel> <at>everyone</at>');
  expect(JSON.stringify(slack.posts)).toContain('&lt;!channel&gt;');
  expect(teams.posts.map(({ card }) => markupIn(card))).toEqual([[]]);
});

test('a receiver that is down gets the alarm and its end later, in order, and holds up no other', async () => {
  const { set, pass, heard, teams, incidents } = await deploy();
  teams.goDown('40m');
  await set('dead-letters', 'ALARM');
  await set('dead-letters', 'OK');
  expect([heard(), incidents()]).toEqual([{ ...onEach(titles('dead-letters')), teams: [] }, ['resolved']]);
  await pass('45m');
  expect(heard()).toEqual(onEach(titles('dead-letters')));
});

test('a refusal is logged, and feeds no alarm: it is neither counted nor dead-lettered', async () => {
  const { set, pass, secrets, slack, incidents } = await deploy();
  secrets.put(SECRET, slack.addWebhook('gone').replace(/.$/, '_'));
  engine.addBus(BUS, { Statement: [] });
  await set('undelivered', 'ALARM');
  await pass('10m');
  expect(incidents()).toEqual(['open']);
  expect(logged('Gave up on one of')).toHaveLength(1);
  expect(logged('no resource-based policy').length).toBeGreaterThan(0);
  expect([logged('CloudWatchMetrics'), logged('webhooktoken'), engine.queueMessages()]).toEqual([[], [], []]);
});

test('the OK of chat-late leaves the queue before it is old enough to raise chat-late', async () => {
  const { set, pass, teams } = await deploy();
  await set('chat-late', 'ALARM');
  teams.goDown('2h');
  await set('chat-late', 'OK');
  expect(engine.queueMessages()).toHaveLength(1);
  await pass('10m');
  expect(engine.queueMessages()).toEqual([]);
});

test('the central bus hears when Chat cannot send', async () => {
  const { set, heard } = await deploy();
  engine.intercept({ before: ({ caller, kill }) => void (/ChatFunction/.test(caller) && kill?.()) });
  await set('chat-late', 'ALARM');
  expect(heard()).toEqual({ ...onEach([]), bus: [titles('chat-late')[0]] });
});

test('without runbookUrl, the alarm says where its entry is', async () => {
  const { set, central } = await deploy({ 'watchdog:eventBusArn': BUS });
  await set('backlog', 'ALARM');
  expect(central[0].detail.text).toContain('Runbook: "alarm: backlog" in the ecs-watchdog package');
});
