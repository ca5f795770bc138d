/** What it costs to watch an idle Region, and to hear of the stops of a healthy service whose workers exit 0 after each job. */

import { DAY, HOUR, MINUTE, SECOND } from '../../../lambda/core/time';
import type { Service } from '../../../sim/ecs/service';
import type { LogLine } from '../../../sim/engine';
import { meterOf } from '../meter';
import { BILLED, CLOUDTRAIL_EVENT_PRICE, costOf, MONTH, MONTHLY_PRICES, type Usage } from '../prices';
import { addIdleServices, type Region, runFor, runSpan } from './region';

export const IDLE_SERVICES = 100;
const SERVICES_A_CLUSTER = 20;
const SWEEPS = 6;
/** Lambda keeps five long polls of 20 seconds open on a queue, even an empty one. The engine does not poll. */
const POLLS_A_MONTH = (5 * MONTH) / (20 * SECOND);

/** Dollars a month. */
export interface IdleCost {
  readonly parts: Readonly<Record<'dashboard' | 'alarms' | 'metrics' | 'queue polling' | 'sweeps', number>>;
  /** What a second trail adds for the sweep's reads of ECS. */
  readonly secondTrail: number;
}

interface AlarmProperties {
  readonly Metrics?: readonly { readonly MetricStat?: object }[];
}

/** Each name with each set of dimensions that the logs carry in the embedded metric format. */
function customMetrics(logs: readonly LogLine[]): Set<string> {
  const metrics = new Set<string>();
  for (const { text } of logs.filter((line) => line.text.includes('"_aws"'))) {
    const entry = JSON.parse(text);
    for (const { Namespace, Dimensions, Metrics } of entry._aws.CloudWatchMetrics) {
      for (const dimensions of Dimensions as string[][]) {
        for (const { Name } of Metrics) metrics.add([Namespace, Name, ...dimensions.map((key) => entry[key])].join());
      }
    }
  }
  return metrics;
}

export async function idleCost(region: Region, sweepEvery: number): Promise<IdleCost> {
  const { engine, stack, functionNamed } = region;
  const meter = meterOf(engine);
  addIdleServices(region, IDLE_SERVICES, SERVICES_A_CLUSTER);
  engine.resumeSchedules();
  // Past the first sweep, which notes every service, and to a moment between two sweeps.
  await runFor(region, 2.5 * sweepEvery);
  const within = await runSpan(region, SWEEPS * sweepEvery);

  const { logicalId } = functionNamed('Sweep');
  const invocations = engine.invocations.filter(({ at }) => within(at));
  if (invocations.length !== SWEEPS || invocations.some((each) => each.error || each.function !== logicalId))
    throw new Error(`An idle Region ran more or less than ${SWEEPS} good sweeps: ${JSON.stringify(invocations)}`);
  const calls = engine.calls.filter(({ at }) => within(at));
  const unpriced = calls.find(({ service }) => !['ecs', 'dynamodb', 'lambda'].includes(service));
  if (unpriced) throw new Error(`An idle Region called ${unpriced.service}, which has no price here`);

  const spansAMonth = MONTH / (SWEEPS * sweepEvery);
  const alarmMetrics = stack
    .resources<AlarmProperties>('AWS::CloudWatch::Alarm')
    .reduce((sum, { properties }) => sum + (properties.Metrics?.filter((each) => each.MetricStat).length ?? 1), 0);
  const polledQueues = stack.attachments('AWS::Lambda::EventSourceMapping').length;
  return {
    parts: {
      dashboard: stack.resources('AWS::CloudWatch::Dashboard').length * MONTHLY_PRICES.dashboard,
      alarms: alarmMetrics * MONTHLY_PRICES.alarmMetric,
      metrics: customMetrics(engine.logs.filter(({ at }) => within(at))).size * MONTHLY_PRICES.customMetric,
      'queue polling': costOf({ sqsRequests: polledQueues * POLLS_A_MONTH }),
      sweeps: costOf(meter(within)) * spansAMonth,
    },
    secondTrail: calls.filter(({ service }) => service === 'ecs').length * spansAMonth * CLOUDTRAIL_EVENT_PRICE,
  };
}

export const STOPS_MEASURED_FOR = 20 * MINUTE;
const WORKERS = 150;
/** The inbox keeps a count for each of the last 28 hours, and a write costs more once they are all there. */
const WARM_UP = 28 * HOUR;
const WARM_UP_STOPS_A_DAY = 96;

export interface StopCost {
  /** Scaled to a day. */
  readonly usage: Usage;
  readonly eventsAStop: number;
}

/** Returns what ends the stops. */
function stopSteadily({ ecs }: Region, workers: Service, stopsADay: number): () => void {
  const stopOne = (): void => {
    const [task] = workers.target.running;
    if (!task) throw new Error('ECS does not replace the workers as fast as they stop');
    task.stop('clean-exit');
    cancel = ecs.context.after(DAY / stopsADay, stopOne);
  };
  let cancel = ecs.context.after(DAY / stopsADay / 2, stopOne);
  return () => cancel();
}

/** Measured during a deployment's follow-up, when the service's items are at their largest. The sweep is paused. */
export async function stopCost(region: Region, stopsADay: number): Promise<StopCost> {
  const { engine, ecs } = region;
  const meter = meterOf(engine);
  const workers = ecs.runningService({ name: 'workers', desired: WORKERS });
  const endWarmUp = stopSteadily(region, workers, WARM_UP_STOPS_A_DAY);
  await runFor(region, WARM_UP);
  workers.deploy();
  await runFor(region, HOUR);
  endWarmUp();

  stopSteadily(region, workers, stopsADay);
  const usage = meter(await runSpan(region, STOPS_MEASURED_FOR));
  const [alert] = engine.published;
  if (alert) throw new Error(`A healthy service raised an alert: ${alert.subject}`);

  const events = usage.sqsRequests;
  // The engine counts the sending of each event, and not Lambda's receiving and deleting of each batch.
  const counted = { ...usage, sqsRequests: events + 2 * usage.lambdaRequests };
  const spansADay = DAY / STOPS_MEASURED_FOR;
  return {
    usage: Object.fromEntries(BILLED.map((item) => [item, counted[item] * spansADay])) as Usage,
    eventsAStop: (events * spansADay) / stopsADay,
  };
}
