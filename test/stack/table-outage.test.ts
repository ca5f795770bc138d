import { millis } from '../../sim/duration';
import { ordinarySuccess } from '../../sim/scenarios/openings';
import { losesEveryTask } from '../../sim/scenarios/outages';
import { play } from '../../sim/world';
import { refuse } from './helpers';

test('a service that loses its tasks while DynamoDB is down for 95 minutes gets a critical alert then, and does not converge', async () => {
  let isDown = false;
  const { published, watches, origin } = await play(
    {
      *story(ecs) {
        const web = yield* ordinarySuccess(ecs, 4);
        yield '1m';
        isDown = true;
        yield* losesEveryTask(web, '20m');
        yield '96m';
        isDown = false;
      },
      lasts: '110m',
    },
    {
      prepare: (_account, engine) =>
        refuse(engine, ({ service }) => isDown && service === 'dynamodb', 'InternalServerError', 'Down', 500),
    },
  );

  expect(published.map(({ attributes }) => `${attributes.kind} ${attributes.severity}`)).toEqual(['stall critical']);
  expect(published[0].at - origin).toBeLessThan(millis('102m'));
  expect(watches.map(({ outcome }) => outcome)).toEqual([undefined]);
});
