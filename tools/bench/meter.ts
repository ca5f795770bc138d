/** Counts what the stack asks of AWS. */

import type { MetricDataQuery } from '@aws-sdk/client-cloudwatch';
import { groupBy } from '../../lambda/core/group-by';
import { INDEX } from '../../lambda/core/names';
import type { Call, Engine, Interceptor, Reply } from '../../sim/engine';
import { hostRequire } from '../../sim/engine/host';
import type { Usage } from './prices';
import { sum } from './text';

type Item = Record<string, { S?: string }>;

interface TableCharge {
  readonly at: number;
  readonly readUnits: number;
  readonly writeUnits: number;
}

const { itemSize }: { itemSize(item: Item): number } = hostRequire('dynalite/db');

const sizeOf = (item: Item | undefined): number => (item ? itemSize(item) : 0);
const writeUnitsOf = (...items: (Item | undefined)[]): number =>
  Math.max(1, ...items.map((item) => Math.ceil(sizeOf(item) / 1024)));
const readUnitsOf = (bytes: number, consistent: unknown): number =>
  Math.max(1, Math.ceil(bytes / 4096)) * (consistent ? 1 : 0.5);

function keyOf(item: Item | undefined, attributes: readonly string[] = ['pk', 'sk']): string | undefined {
  const values = attributes.map((name) => item?.[name]?.S);
  return values.includes(undefined) ? undefined : JSON.stringify(values);
}

/** Counts DynamoDB's request units from the sizes of the items. Each index is taken to project every attribute. */
export class TableMeter implements Interceptor {
  readonly charges: TableCharge[] = [];
  private readonly items = new Map<string | undefined, Item>();

  after(call: Call, reply: Reply): undefined {
    if (call.service !== 'dynamodb') return;
    this.charges.push({ at: call.at, readUnits: 0, writeUnits: 0, ...this.unitsOf(call, reply) });
  }

  private unitsOf({ operation, input }: Call, reply: Reply): Partial<TableCharge> {
    const stored = (key: Item): number => sizeOf(this.items.get(keyOf(key)));
    switch (operation) {
      case 'GetItem':
        return { readUnits: readUnitsOf(stored(input.Key as Item), input.ConsistentRead) };
      case 'BatchGetItem': {
        const requests = Object.values(input.RequestItems as Record<string, { Keys: Item[]; ConsistentRead?: true }>);
        const units = requests.flatMap(({ Keys, ConsistentRead }) =>
          Keys.map((key) => readUnitsOf(stored(key), ConsistentRead)),
        );
        return { readUnits: units.reduce((sum, each) => sum + each, 0) };
      }
      case 'Query': {
        const { Items = [] }: { Items?: Item[] } = 'output' in reply ? reply.output : {};
        const bytes = Items.reduce((sum, item) => sum + stored(item), 0);
        return { readUnits: readUnitsOf(bytes, input.ConsistentRead) };
      }
      case 'PutItem':
        return { writeUnits: this.put(input.Item as Item, 'output' in reply) };
      // Only the pacer's counters are updated in place. They are a few dozen bytes, and in no index.
      case 'UpdateItem':
        return { writeUnits: 1 };
      default:
        throw new Error(`The benchmark cannot price DynamoDB's ${operation}`);
    }
  }

  /** A write whose condition fails is charged too, but reaches no index. */
  private put(item: Item, succeeded: boolean): number {
    const old = this.items.get(keyOf(item));
    let units = writeUnitsOf(old, item);
    if (!succeeded) return units;
    this.items.set(keyOf(item), item);
    for (const { partitionKey, sortKey } of Object.values(INDEX)) {
      const [before, now] = [old, item].map((each) => keyOf(each, [partitionKey, sortKey]));
      if (now && now === before) units += writeUnitsOf(old, item);
      else units += (before ? writeUnitsOf(old) : 0) + (now ? writeUnitsOf(item) : 0);
    }
    return units;
  }
}

const STATISTICS_PER_CHARGE = 5;
const MEMORY_GB = 0.25;
/** Virtual time holds only a handler's waits. This stands for its computing, and its share of cold starts. */
const COMPUTE_MILLISECONDS = 250;
/** Lambda's own START, END and REPORT lines. */
const PLATFORM_LOG_BYTES = 350;
/** The engine counts the states entered, and leaves out an execution's start and end. */
const TRANSITIONS_AN_EXECUTION = 2;

export function gbSecondsOf(waits: readonly number[]): number {
  return (sum(waits.map((wait) => wait + COMPUTE_MILLISECONDS)) / 1000) * MEMORY_GB;
}

/** Up to five statistics of one metric in one request count once, whatever the span. */
function chargedMetrics({ input }: Call): number {
  const byMetric = groupBy(input.MetricDataQueries as MetricDataQuery[], ({ MetricStat }) =>
    JSON.stringify(MetricStat?.Metric),
  );
  return sum([...byMetric.values()].map(({ length }) => Math.ceil(length / STATISTICS_PER_CHARGE)));
}

/** Gives the usage at the times that `within` accepts. */
export type Meter = (within: (at: number) => boolean) => Usage;

/** Call it before the table's first write, since a request is charged by the size of the stored item. */
export function meterOf(engine: Engine): Meter {
  const table = new TableMeter();
  const metricReads: Call[] = [];
  engine.intercept(table);
  engine.intercept({ after: (call) => void (call.operation === 'GetMetricData' && metricReads.push(call)) });
  return (within) => {
    const during = <T extends { at: number }>(all: readonly T[]): T[] => all.filter(({ at }) => within(at));
    const invocations = during(engine.invocations);
    const callsTo = (name: string): number => during(engine.calls).filter(({ service }) => service === name).length;
    const executions = engine.executions.filter(({ startedAt }) => within(startedAt));
    const logBytes = sum(during(engine.logs).map(({ text }) => Buffer.byteLength(text)));
    return {
      transitions: sum(executions.map(({ transitions }) => transitions + TRANSITIONS_AN_EXECUTION)),
      lambdaRequests: invocations.length,
      lambdaGbSeconds: gbSecondsOf(invocations.map(({ duration = 0 }) => duration)),
      readUnits: sum(during(table.charges).map(({ readUnits }) => readUnits)),
      writeUnits: sum(during(table.charges).map(({ writeUnits }) => writeUnits)),
      snsPublishes: callsTo('sns'),
      sqsRequests: callsTo('sqs'),
      busEvents: engine.busEvents.filter(({ time }) => within(Date.parse(time))).length,
      metricsRead: sum(during(metricReads).map(chargedMetrics)),
      logBytes: logBytes + invocations.length * PLATFORM_LOG_BYTES,
    };
  };
}
