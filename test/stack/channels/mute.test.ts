import { stall } from '../../channels/stage';
import { sharedStage } from '../../cli/stage';
import { runFor } from '../helpers';

const MINUTE = 60_000;

const services = {};

function* story(ecs) {
  const stalls = ['ends', 'lifted', 'held'].map((name) => stall(ecs, name));
  for (const { service } of stalls) services[service.spec.name] = service;
  yield stalls[0].deployment;
}

const local = sharedStage({ pasts: [{ lasts: '7m', story }] });

test('a held alert is sent when its mute ends or is lifted, and a resolution is never held', async () => {
  const { engine } = local;
  const sent = () =>
    engine.published.flatMap(({ attributes: { subject, kind, state } }) =>
      kind === 'stall' ? `${subject} ${state}` : [],
    );
  const command = async (line) => {
    expect(await local.run(line.split(' '))).toMatchObject({ code: 0, stderr: '' });
  };

  const start = local.clock.now();
  for (const line of ['mute ends --for 6m', 'mute lifted --for 2h', 'mute held --for 2h']) await command(line);
  await engine.runUntil(start + 5.5 * MINUTE);
  expect(sent()).toEqual([]);

  await engine.runUntil(start + 7 * MINUTE);
  expect(sent()).toEqual(['ends open']);

  await command('unmute lifted');
  await runFor(engine, '20s');
  expect(sent()).toEqual(['ends open', 'lifted open']);

  await command('mute lifted --for 2h');
  for (const name of ['lifted', 'held']) services[name].endShortage();
  await runFor(engine, '10m');
  expect(sent()).toEqual(['ends open', 'lifted open', 'lifted resolved']);
});
