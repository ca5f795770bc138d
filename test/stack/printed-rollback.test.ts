/** Pastes the `rollback` command of an alert that the stack sent, and checks what the model then runs. */

import { scenarioNamed } from '../../sim/scenarios';
import { type Stage, stage } from '../cli/stage';
import { runFor } from './helpers';

const FLAGS = ['--yes', '--until', 'full', '--interval', '1s'];

let local: Stage;
afterEach(() => local.stop());

/** Moves the clock until the alert can have resolved, while the command waits. */
async function pasteFromAlert() {
  const { engine } = local;
  const printed = engine.published.flatMap(
    ({ message }) => message.match(/(?<=npx --no ecs-watchdog )rollback .*/g) ?? [],
  );
  expect(printed).toHaveLength(1);
  const command = local.startInProcess([...printed[0].split(' '), ...FLAGS]);
  await command.says(/Deploying /);
  await runFor(engine, '15m');
  return command.result;
}

const digestsOf = ({ images }) => Object.fromEntries(images.map((each) => [each.containerName, each.imageDigest]));

test.each([
  ['way-back-to-a-deregistered-definition', ['app']],
  ['way-back-behind-latest', ['app', 'log-router']],
  ['way-back-behind-a-moved-tag', ['app', 'log-router']],
])('in %s, the printed command heals the service with the old images', async (name, changed) => {
  local = await stage({ pasts: [scenarioNamed(name)] });
  const [web] = local.ecs.services;
  const [good, bad] = web.revisions.map(digestsOf);
  expect(Object.keys(good).filter((container) => good[container] !== bad[container])).toEqual(changed);

  expect(await pasteFromAlert()).toMatchObject({ code: 0 });

  const running = web.revisions.flatMap((revision) => revision.running);
  expect(running.map(({ revision }) => digestsOf(revision))).toEqual([good, good]);
  expect(web.target.images.map(({ image }) => image)).toEqual([`web@${good.app}`, `log-router@${good['log-router']}`]);
  expect(web.target.launches).toBe(2);
  expect(local.engine.published.map(({ attributes }) => `${attributes.kind} ${attributes.state}`)).toEqual([
    'tasks-failing open',
    'tasks-failing resolved',
  ]);
});
