import { millis } from '../../../sim/duration';
import { notificationOf } from '../../../sim/slack/amazon-q';
import { paragraphsOf } from '../../../sim/teams/card';
import { stall } from '../../channels/stage';
import { stage } from '../../cli/stage';

const settings = {
  'watchdog:accountName': 'shop-prod',
  'watchdog:slackSecret': 'slack',
  'watchdog:slackWorkspaceId': 'T0123ABCD',
  'watchdog:slackChannelId': 'C0123ABCD',
  'watchdog:teamsSecret': 'teams',
  'watchdog:pagerDutySecret': 'pagerduty',
};

/** A warning at T+10m, critical at T+20m, muted at T+25m before its reminder, and mended at T+50m. */
async function playIncident(down) {
  let checkout: ReturnType<typeof stall>;
  const story = function* (ecs) {
    checkout = stall(ecs, 'checkout', {
      tags: { 'watchdog:team': 'payments', 'watchdog:remindCritical': '15m', 'watchdog:gapNoticeAfter': '2h' },
    });
    yield checkout.deployment;
  };
  const local = await stage({ settings, pasts: [{ lasts: '1m', story }] });

  const { engine } = local;
  const { service, deployment } = checkout;
  const until = (time) => engine.runUntil(deployment.endedAt + millis(time));

  await until('9m');
  local[down].goDown('1h');
  await until('20m');
  service.runShort({ of: 'capacity', room: 1 });
  for (const task of service.target.running.slice(1)) task.stop('spot');
  await until('25m');

  const muted = await local.run(['mute', 'prod/checkout', '--for', '2h', '--reason', 'Adding capacity']);

  await until('50m');
  service.endShortage();
  await until('75m');
  const minuteOf = (at) => Math.floor((at - deployment.endedAt) / millis('1m'));
  return { ...local, minuteOf, muted, table: await engine.scanTable().finally(local.stop) };
}

const BADGES = ['WARNING', 'CRITICAL, STILL OPEN', 'RESOLVED'];

test.each(['teams', 'pagerDuty'])(
  'an incident is a warning, critical, muted and resolved on every receiver, while %s is down for an hour',
  async (down) => {
    const { engine, slack, teams, pagerDuty, minuteOf, muted, table } = await playIncident(down);
    const told = (at, text) => [/\[(.+?)\] shop-prod: prod\/checkout /.exec(text)?.[1], minuteOf(at)];
    const onSns = engine.published.filter(({ attributes }) => attributes.kind === 'stall');
    const inAmazonQ = engine.published.filter(({ topicArn }) => engine.chatTopics.includes(topicArn));
    const onTime = onSns.map(({ at, message }) => told(at, message));
    const [warned, worsened, ended] = onTime.map(([, minute]) => minute);
    const isBack = (minute) => minute >= 69 && minute <= 72;

    expect(muted).toMatchObject({ code: 0, stderr: '' });
    expect(JSON.stringify(table.filter(({ type }) => type === 'timeline'))).toContain('Adding capacity');
    // Without the mute, a reminder would come between the last two.
    expect(onTime.map(([badge]) => badge)).toEqual(BADGES);
    expect(onSns.map(({ message }) => message.includes('rose from warning to critical'))).toEqual([false, true, false]);
    expect([warned, worsened < 25, ended >= 50]).toEqual([10, true, true]);
    expect(
      engine.busEvents.flatMap(({ detail }) => (detail.kind === 'stall' ? `${detail.severity} ${detail.state}` : [])),
    ).toEqual(['warning open', 'critical reminder', 'critical resolved']);
    expect(slack.posts.map(({ at, message }) => told(at, message.text))).toEqual(onTime);
    expect(inAmazonQ.map(notificationOf).map(({ at, content }) => told(at, content.title))).toEqual(onTime);

    const inTeams = teams.posts.map(({ at, card }) => told(at, paragraphsOf(card)[0]));
    const paged = pagerDuty.incidents.flatMap(({ openedAt, resolvedAt }) => [openedAt, resolvedAt].map(minuteOf));
    if (down === 'teams') {
      expect(inTeams.map(([badge, minute]) => [badge, isBack(minute)])).toEqual(BADGES.map((badge) => [badge, true]));
      expect(teams.posts.map(({ card }) => /^Delivered .+ late/.test(paragraphsOf(card)[1]))).toEqual([
        true,
        true,
        true,
      ]);
      expect(paged).toEqual([worsened, ended]);
    } else {
      expect(inTeams).toEqual(onTime);
      expect(paged.map(isBack)).toEqual([true, true]);
    }
    expect([teams.failedRuns, engine.queueMessages()]).toEqual([[], []]);
  },
);
