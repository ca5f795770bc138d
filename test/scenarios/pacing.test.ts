import { millis } from '../../sim/duration';
import { early } from '../../sim/scenarios/openings';
import { play } from '../../sim/world';

test('the calls that open a watch take no time from the next round of checks', async () => {
  const { calls, origin } = await play({
    *story(ecs) {
      const [first] = Array.from({ length: 20 }, (_, index) => {
        const service = ecs.runningService({ name: `svc-${index}`, desired: 10 });
        service.runShort({ of: 'capacity', room: 7 });
        return service.deploy({ early: early(70), alarms: [ecs.alarms.create(`5xx-${index}`)] });
      });
      yield first;
    },
    lasts: '45s',
  });
  const checks = calls.filter(({ operation }) => operation === 'DescribeServices').map(({ at }) => at - origin);
  expect(checks).toHaveLength(40);
  // Twenty slots of 250 ms, and Wait states that count in whole seconds.
  for (const round of [checks.slice(0, 20), checks.slice(20)]) {
    expect(round.at(-1) - round[0]).toBeGreaterThan(millis('3s'));
    expect(round.at(-1) - round[0]).toBeLessThan(millis('6s'));
  }
});
