/** The record of a deployment that is in progress. */

import type { ServiceDeployment, ServiceDeploymentLifecycleStage as Stage } from '@aws-sdk/client-ecs';
import { known } from '../core/read';
import { MINUTE } from '../core/time';
import { clip } from '../core/words';
import { memoryOf } from '../service/discovery/history';
import type { OngoingDeployment } from '../service/observation';
import { deploymentInProgress, FOLLOWED_FOR, type InProgress, isOverlong } from '../service/rollout/in-progress';
import { PHASE } from './deployment-record';
import { describeDeployments } from './deployments';
import type { ServiceReadContext, ServiceSource } from './source';

/** Many deployments end sooner than this, and no alert about a rollout is due earlier. */
const READ_IN_FULL_AFTER = 2 * MINUTE;
/** These last as long as the deployment's configuration says. */
const TIMED_STAGES: readonly Stage[] = ['TEST_TRAFFIC_SHIFT', 'PRODUCTION_TRAFFIC_SHIFT', 'BAKE_TIME'];
const AFTER_THE_SHIFT: readonly string[] = ['POST_PRODUCTION_TRAFFIC_SHIFT', 'BAKE_TIME', 'CLEAN_UP'];
const BEFORE_SCALE_UP: readonly string[] = ['RECONCILE_SERVICE', 'PRE_SCALE_UP'];

/** The deployment in progress whose tasks this look judges, and whether it also judges its progress. */
export function followedInProgress(context: ServiceReadContext): (InProgress & { isOverlong: boolean }) | undefined {
  const { state, found, seen, now, timing } = context;
  const listed = known(seen.history)?.listed;
  const memory = memoryOf(state, now);
  const deployment = listed && deploymentInProgress(found, listed, memory, now);
  if (!deployment) return undefined;
  const age = now - deployment.startedAt;
  const isLong = memory.progress !== undefined || isOverlong(deployment, memory, timing, now);
  return isLong || (age >= READ_IN_FULL_AFTER && age < FOLLOWED_FOR)
    ? { ...deployment, isOverlong: isLong }
    : undefined;
}

export function toOngoing(record: ServiceDeployment): OngoingDeployment {
  const { lifecycleStage: stage, lifecycleHookDetails: details = [], status, sourceServiceRevisions = [] } = record;
  const configuration = record.deploymentConfiguration ?? {};
  const { strategy = 'ROLLING', lifecycleHooks = [], bakeTimeInMinutes = 0, alarms } = configuration;
  const hookedStages = (type?: string): string[] =>
    lifecycleHooks.flatMap(({ targetType, lifecycleStages = [] }) =>
      !type || targetType === type ? lifecycleStages : [],
    );
  const pauses = details.filter(({ targetType }) => targetType === 'PAUSE');
  const isPaused =
    details.some((hook) => hook.status === 'AWAITING_ACTION') ||
    (pauses.length === 0 && stage !== undefined && hookedStages('PAUSE').includes(stage));
  const runningHook = details.find((hook) => hook.status === 'IN_PROGRESS' && hook.targetType !== 'PAUSE');
  const shiftsTraffic = strategy !== 'ROLLING';
  const waitsComeBefore =
    stage === 'SCALE_UP'
      ? hookedStages().some((hooked) => BEFORE_SCALE_UP.includes(hooked))
      : stage !== undefined &&
        ![...BEFORE_SCALE_UP, 'POST_SCALE_UP'].includes(stage) &&
        (shiftsTraffic || lifecycleHooks.length > 0);
  return {
    stage,
    waits: isPaused || (stage !== undefined && TIMED_STAGES.includes(stage)),
    mayHaveWaited: waitsComeBefore,
    runningHook: runningHook && clip(runningHook.targetArn ?? runningHook.hookId ?? 'AWS_LAMBDA', 300),
    shiftsTraffic,
    bakes: bakeTimeInMinutes > 0 || alarms?.enable === true,
    breakerOff: record.deploymentCircuitBreaker?.status === 'DISABLED',
    canRollBack: sourceServiceRevisions.length > 0 && (status === 'IN_PROGRESS' || status === 'PENDING'),
    hasShifted: shiftsTraffic && AFTER_THE_SHIFT.includes(stage ?? ''),
    revisionArn: record.targetServiceRevision?.arn,
    replacedArn: sourceServiceRevisions.at(-1)?.arn,
    rollbackBeganAt: record.rollback?.startedAt?.getTime(),
  };
}

export const ongoingDeployment: ServiceSource<OngoingDeployment | undefined> = {
  actions: ['ecs:DescribeServiceDeployments'],
  need: 'required',
  dependsOn: 'history',
  isWanted: (context) => followedInProgress(context)?.arn !== undefined,
  async read(reader, context) {
    const arn = followedInProgress(context)?.arn;
    const [record] = await describeDeployments(reader, arn ? [arn] : []);
    // It may have ended since it was listed.
    return record && PHASE[record.status ?? 'IN_PROGRESS'] === 'ongoing' ? toOngoing(record) : undefined;
  },
};
