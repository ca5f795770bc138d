import { PutCommand, paginateScan } from '@aws-sdk/lib-dynamodb';
import { openTable } from '../../lambda/store/table';
import { millis } from '../../sim/duration';
import { Account } from '../../sim/ecs/account';
import { startEngine, synthesize } from '../../sim/engine';
import { early } from '../../sim/scenarios/openings';
import { connectModel, surround } from '../../sim/world';
import { clientConfigOf } from '../stack/helpers';

/** How long after the engine's start the fixtures were taken. */
export const UPGRADE_AT = '2h';

const settings = { 'watchdog:slackSecret': 'slack-webhook' };

/**
 * A stack with a webhook, in an account where `billing`, `search` and `web` succeed at 3 of 4 tasks and stall.
 * With `hearsEvents` off, the stack learns nothing of that but what is put in its table.
 */
export async function stalledAccount({ hearsEvents = true, names = ['billing', 'search', 'web'] } = {}) {
  const engine = await startEngine({ assembly: await synthesize(settings), schedules: false });
  const { surroundings } = engine;
  const start = surroundings.scheduler.now();
  const account = new Account(hearsEvents ? surroundings : { ...surroundings, emit: () => undefined });
  connectModel(engine, account);
  const { slack } = surround(engine, { settings });

  const services = names.map((name) =>
    account.runningService({ name, desired: 4, tags: name === 'billing' ? { 'watchdog:remindWarning': '5m' } : {} }),
  );
  const deployments = services.map((service) => {
    service.runShort({ of: 'capacity', room: 3 });
    return service.deploy({ early: early(75) });
  });

  const clientConfig = clientConfigOf(engine);
  const table = openTable(engine.outputs.AuditTableName, clientConfig);
  return {
    engine,
    slack,
    services,
    clientConfig,
    table,
    /** What the model drew at random, by which a fixture is matched to a later model's account. */
    ids: deployments.flatMap(({ id, target, sources }) => [id, ...[target, ...sources].map(({ number }) => number)]),
    runTo: (offset) => engine.runUntil(start + millis(offset)),
    put: (Item) => table.client.send(new PutCommand({ TableName: table.name, Item })),
    /** Through the SDK, which tells a binary attribute from a string. */
    async scan() {
      const items = [];
      for await (const { Items = [] } of paginateScan({ client: table.client }, { TableName: table.name }))
        items.push(...Items);
      return items;
    },
    stop() {
      table.client.destroy();
      return engine.stop();
    },
  };
}
