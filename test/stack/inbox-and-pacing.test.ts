import { millis } from '../../sim/duration';
import { PLANTED_SECRET } from '../../sim/ecs/task';
import { scenarioNamed } from '../../sim/scenarios';
import { discrepancies } from '../../sim/scenarios/discrepancies';
import { play } from '../../sim/world';
import { oneDeployment, serving } from '../cli/stories';
import { putItem } from './helpers';

test("a task event's overrides reach no log, item, queue or alert, even if the event is malformed", async () => {
  const crashes = scenarioNamed('crashes-wake-the-loop');
  const playback = await play({
    ...crashes,
    *story(ecs) {
      yield* crashes.story(ecs);
      ecs.context.emit('ECS Task State Change', [], {
        desiredStatus: 'STOPPED',
        group: 'service:web',
        overrides: PLANTED_SECRET,
      });
    },
  });

  expect(discrepancies(crashes, playback)).toEqual([]);
  expect(playback.logs.some(({ text }) => text.includes('Dropping an event'))).toBe(true);
  expect(playback.table.find(({ sk }) => sk === 'inbox').stops.hours).toMatchObject([{ failures: 3, cleanExits: 0 }]);
  const { logs, table, queued, published, executions } = playback;
  expect(JSON.stringify([logs, table, queued, published, executions])).not.toContain(PLANTED_SECRET);
});

describe('the pacing item heals', () => {
  const line = (now) => ({ openedAt: now, freeAt: now, urgentFreeAt: now, pushed: 0, usedAt: now - millis('10m') });
  test.each([
    ['a year ahead', (now) => ({ ...line(now), freeAt: now + millis('365d'), usedAt: now })],
    ['20 minutes ahead, with nobody in line', (now) => ({ ...line(now), freeAt: now + millis('20m') })],
    ['ahead in the urgent lane', (now) => ({ ...line(now), urgentFreeAt: now + millis('1h') })],
    ['text', (now) => ({ ...line(now), freeAt: 'soon' })],
    ['too large a number', (now) => ({ ...line(now), freeAt: 10n ** 30n })],
    ["the first release's, far ahead", (now) => ({ freeAt: now + millis('365d') })],
  ])('when it is %s', async (_name, damage) => {
    const prepare = (_account, engine) => {
      const Item = { pk: 'ecs-watchdog', sk: 'pace', ...damage(engine.surroundings.scheduler.now()) };
      engine.surroundings.scheduler.hold(putItem(engine, Item));
    };
    const { watches, origin } = await play({ story: oneDeployment(), lasts: '1m' }, { prepare, schedules: false });
    expect(watches.map(({ openedAt }) => Date.parse(openedAt) - origin < millis('5s'))).toEqual([true]);
  });
});

test('an alarm reaches a service whose first look is ten minutes away', async () => {
  const prepare = (_account, engine) => {
    const now = engine.surroundings.scheduler.now();
    const line = {
      openedAt: now,
      freeAt: now + millis('12m'),
      urgentFreeAt: now,
      pushed: 0,
      usedAt: now + millis('2m'),
    };
    engine.surroundings.scheduler.hold(putItem(engine, { pk: 'ecs-watchdog', sk: 'pace', ...line }));
  };
  const { published, origin } = await play(
    {
      *story(ecs) {
        const alarm = ecs.alarms.create('waiting-5xx');
        const crashing = ecs.runningService({ name: 'crashing', desired: 4 });
        ecs.runningService({ name: 'waiting', desired: 4 }).deploy({ alarms: [alarm] });
        yield crashing.deploy();
        yield '5s';
        for (const task of crashing.target.running.slice(0, 3)) task.stop('crash');
        yield '60s';
        alarm.fire();
      },
      lasts: '90s',
    },
    { prepare, schedules: false },
  );
  const alert = published.find(({ attributes }) => attributes.kind === 'alarm-in-gap');
  expect(alert.attributes.subject).toBe('waiting');
  expect(alert.at - origin).toBeLessThan(millis('85s'));
});

test.each([
  ['healthy', {}, false],
  ['failing', { errors: 0.3 }, true],
])('whether the next read of %s traffic goes first', async (_name, change, isUrgent) => {
  const { table, origin } = await play({ story: serving(({ traffic }) => traffic.change(change)), lasts: '6m' });
  const urgentAt = /urgentAt\\?":(\d+)/.exec(JSON.stringify(table.find(({ sk }) => sk === 'state')))?.[1];
  expect(Number(urgentAt) < origin + millis('10m')).toBe(isUrgent);
});
