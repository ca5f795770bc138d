/** Faults of the inbox and of pacing. */

import { millis } from '../../../sim/duration';
import type { Json } from '../../../sim/engine';
import { reportFailedStarts } from '../../../sim/scenarios/floods';
import { type FaultKind, itemPutBy, onCalls, type Stage } from './stage';

const FLOOD_LASTS = millis('1m');

/** Of each service a task that Spot took, and of each cluster an instance that has already recovered. Neither is a problem. */
function emitNoise({ ecs: { clusters, context } }: Stage): void {
  for (const { name, arn: clusterArn, services } of clusters.values()) {
    for (const service of services.keys()) {
      const taskArn = context.arn(`task/${name}/${context.digits(32, 16)}`);
      const stop = { stopCode: 'SpotInterruption', desiredStatus: 'STOPPED', lastStatus: 'STOPPED' };
      context.emit('ECS Task State Change', [taskArn], { taskArn, clusterArn, group: `service:${service}`, ...stop });
    }
    const containerInstanceArn = context.arn(`container-instance/${name}/${context.digits(32, 16)}`);
    const detail = { clusterArn, containerInstanceArn, overallStatus: 'IMPAIRED' };
    context.emit('ECS Container Instance Health Change', [containerInstanceArn], detail);
  }
}

const flood: FaultKind = {
  name: 'events flood the inbox',
  rates: [0.5, 1],
  install(stage) {
    const { scheduler } = stage.engine.surroundings;
    let endsAt: number | undefined;
    stage.every(millis('2s'), () => {
      // The flood begins with the first watch, which is when it can do harm.
      if (stage.engine.executions.length > 0) endsAt ??= scheduler.now() + FLOOD_LASTS;
      if (endsAt !== undefined && scheduler.now() < endsAt && stage.strikes()) emitNoise(stage);
    });
  },
};

/** A daemon of its own, so that the stories' subjects show what the flood does to others. */
const failedStarts: FaultKind = {
  name: 'a daemon floods the inbox with failed starts',
  rates: [1],
  install({ ecs, every }) {
    const hosts = ecs.capacityProvider({ name: 'flooding', cluster: 'flooding', instances: 8 });
    const daemon = hosts.runningDaemon({ name: 'flooding', critical: true });
    every(Number.POSITIVE_INFINITY, () => reportFailedStarts(daemon, 240, FLOOD_LASTS / 240));
  },
};

/** As DynamoDB's own JSON. A line of 90 seconds is no damage, only a backlog. */
function endsOfLine(now: number): Json[] {
  return [...(['90s', '20m', '365d'] as const).map((ahead) => ({ N: String(now + millis(ahead)) })), { S: 'soon' }];
}

const damagedPacing = onCalls(
  'the pacing item is damaged, or has a backlog',
  [0.05, 0.3],
  'before',
  (call) => itemPutBy(call).sk?.S === 'pace',
  (call, { random }) => void Object.assign(itemPutBy(call), { freeAt: random.pick(endsOfLine(call.at)) }),
);

export const inboxFaults: readonly FaultKind[] = [flood, failedStarts, damagedPacing];
