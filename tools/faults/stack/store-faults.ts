/** Faults of the table's items, and of one cluster among several. */

import { parseJson } from '../../../lambda/core/schema';
import type { Call, Interceptor, Json, Reply } from '../../../sim/engine';
import { bodyText } from '../../../sim/engine/item-body';
import { type FaultKind, itemPutBy } from './stage';

/** Each rebuild restarts a watch's clocks, so with no limit a watch would never get anywhere. */
const MOST_DAMAGED = 3;

/** Changes a state item, in DynamoDB's own JSON, on its way to the table. Tells whether it did. */
type Damage = (item: Json, body: { state: Json; outbox: { items: unknown[] } }) => boolean;

function replace(item: Json, attributes: Json): true {
  Object.assign(item, attributes);
  return true;
}

const DAMAGES: readonly Damage[] = [
  // A message that waits in an unreadable body is lost for good, so these two wait for an empty outbox.
  (item, { outbox }) => outbox.items.length === 0 && replace(item, { body: { S: '{"state":' } }),
  (item, { outbox }) => outbox.items.length === 0 && replace(item, { body: { B: 'H4sIAAAA' } }),
  (item, body) => replace(item, { body: { S: JSON.stringify({ ...body, state: { ...body.state, watches: [{}] } }) } }),
  (item, body) => replace(item, { body: { S: JSON.stringify({ ...body, dueAt: Date.UTC(2999, 0) }) } }),
  (item) => replace(item, { version: { S: 'seven' } }),
];

function stateItemOf(call: Call): { item: Json; body: Parameters<Damage>[1] } | undefined {
  const item = itemPutBy(call);
  if (item.sk?.S !== 'state') return undefined;
  // A seed can draw this fault twice, and the second then finds the body damaged.
  const body = parseJson(bodyText(item) ?? '') as Parameters<Damage>[1] | undefined;
  return body && { item, body };
}

const damagedState: FaultKind = {
  name: 'state items are damaged',
  rates: [0.1, 0.3, 1],
  install({ engine, random, strikes }) {
    let damaged = 0;
    engine.intercept({
      before(call) {
        const written = stateItemOf(call);
        if (!written || damaged >= MOST_DAMAGED || !strikes()) return undefined;
        const damage = random.pick(DAMAGES);
        if (damage(written.item, written.body)) damaged += 1;
        return undefined;
      },
    });
  },
};

/** Its name sorts before those of the stories' clusters, so the sweep meets it first. */
export const HANGING_CLUSTER = 'a-hanging-cluster';

const hangingCluster: FaultKind = {
  name: "one cluster's calls hang",
  rates: [1],
  install({ engine, ecs, random, strikes }) {
    const hanging = random.pick(['ListServiceDeployments', 'DescribeServices', 'ListServices']);
    // A deployment that never ends is listed at every sweep. The tag keeps it from being found stuck, so it gets no watch.
    const tags = { 'watchdog:stuckAfter': '7d' };
    // A seed can draw this fault twice, and the second then finds the cluster there.
    const missing = ecs.clusters.has(HANGING_CLUSTER) ? 0 : 20;
    for (let index = 0; index < missing; index++) {
      const service = ecs.runningService({ name: `busy-${index}`, cluster: HANGING_CLUSTER, desired: 1, tags });
      service.deploy({ fates: { pendingFor: 'forever' } });
    }
    engine.intercept({
      before: ({ operation, input }) =>
        operation === hanging && JSON.stringify(input).includes(HANGING_CLUSTER) && strikes()
          ? { connection: 'hang' }
          : undefined,
    });
  },
};

export const STORE_FAULTS: readonly FaultKind[] = [damagedState, hangingCluster];

const keyOf = ({ pk, sk }: Json): string => JSON.stringify([pk, sk]);

/** Answers eventually consistent reads from the past, whenever `strikes` says so. Consistent reads stay true. */
export function staleTable(strikes: () => boolean): Interceptor {
  /** The last two versions of each item, the older first. */
  const versions = new Map<string, [Json | undefined, Json]>();
  const answers = new Map<string, Reply>();
  const older = (item: Json): Json | undefined => (strikes() ? versions.get(keyOf(item))?.[0] : item);

  return {
    after({ service, operation, input }, reply) {
      if (service !== 'dynamodb' || !('output' in reply) || input.ConsistentRead) return undefined;
      const output = reply.output as Json;
      switch (operation) {
        case 'PutItem': {
          const item = input.Item as Json;
          versions.set(keyOf(item), [versions.get(keyOf(item))?.[1], item]);
          return undefined;
        }
        case 'GetItem':
          return { output: { Item: output.Item && older(output.Item as Json) } };
        case 'BatchGetItem': {
          const asked = input.RequestItems as Record<string, Json>;
          const tables = Object.entries(output.Responses as Record<string, Json[]>).map(([name, items]) => [
            name,
            asked[name]?.ConsistentRead ? items : items.flatMap((item) => older(item) ?? []),
          ]);
          return { output: { ...output, Responses: Object.fromEntries(tables) } };
        }
        case 'Query': {
          // A lagging index gives what the same question got before.
          const question = JSON.stringify([
            input.IndexName,
            input.KeyConditionExpression,
            input.FilterExpression,
            input.Select,
          ]);
          if (strikes()) return answers.get(question);
          answers.set(question, reply);
          return undefined;
        }
        default:
          return undefined;
      }
    },
  };
}
