/** The rules for a cluster's container instances. One watch lasts as long as any of them is impaired. */

import * as z from 'zod/mini';
import { type AlertDefinition, type AlertState, type Finding, isOpen } from '../alerts/alert';
import { whileOpen } from '../core/cadence';
import { type Instance, withNames } from '../core/instance';
import type { Tags } from '../core/names';
import { known, type Read } from '../core/read';
import type { RecordDetails } from '../core/record';
import type { Assessment, CheckContext, Discovery, SubjectRules } from '../core/rules';
import { list, texts } from '../core/schema';
import { earliest, iso, MINUTE } from '../core/time';
import { newWatch, Watch } from '../core/watch';
import { HOST_ALERT, ImpairedInstance, impairedReport } from './report';

export type ClusterObservation = {
  readonly subject: Read<{ readonly instances: readonly Instance[]; readonly tags?: undefined } | undefined>;
  readonly tags?: Read<Tags>;
  /** Which of the impaired instances' capacity providers are for Managed Instances. */
  readonly managedProviders?: Read<readonly string[]>;
};

export const ClusterWatch = z.extend(Watch, {
  impaired: list(ImpairedInstance),
  /** The first few instances that were impaired during this watch, for the record. */
  named: texts,
});
export type ClusterWatch = z.infer<typeof ClusterWatch>;

type ClusterContext = CheckContext<ClusterWatch, never, ClusterObservation>;

export const INSTANCE_IMPAIRED: AlertDefinition = {
  kind: 'instance-impaired',
  ...HOST_ALERT,
  cleared: 'has had its impaired instances recover or leave',
  advice:
    'AGENT_CONNECTIVITY is the agent or its route to ECS, CONTAINER_RUNTIME the runtime, ACCELERATED_COMPUTE a GPU, and DAEMON a Managed Daemon, which must be fixed first.',
};

/** On EC2 nobody replaces an impaired instance. On Managed Instances ECS should, and is given the time. */
const ALERT_AFTER = { unmanaged: 5 * MINUTE, managed: 30 * MINUTE };

export const clusterRules: SubjectRules<ClusterWatch, never, ClusterObservation> = {
  discover,
  assess,
  cadence: whileOpen,
  record: ({ named }: ClusterWatch): RecordDetails => ({ instances: named }),
};

function discover({ state: previous, observation, clock: { now } }: ClusterContext): Discovery<ClusterWatch, never> {
  const impaired = known(observation.subject)?.instances.filter(({ health }) => health === 'impaired') ?? [];
  const triggers = previous.triggers.filter(({ event }) => !impaired.some(({ id }) => id === event?.instance));
  const state = { ...previous, triggers };
  if (impaired.length === 0 || state.watches.length > 0) return { state, opened: [] };
  const beganAt = Math.min(now, earliest(impaired.map(({ impairedSince }) => impairedSince)) ?? now);
  const watch = newWatch(`episode@${iso(now)}`, state.watchesOpened + 1, beganAt, now);
  return { state, opened: [{ ...watch, impaired: [], named: [] }] };
}

function assess(context: ClusterContext): Assessment<ClusterWatch, never> {
  const { state, observation } = context;
  const instances = known(observation.subject)?.instances;
  const watches = state.watches.map((watch) => {
    const impaired = instances?.flatMap((instance) => nextImpaired(instance, watch, context)) ?? watch.impaired;
    return { ...watch, impaired, named: withNames(watch.named, impaired) };
  });
  return {
    state: { ...state, watches },
    findings: watches.map((watch) => instanceImpaired(watch, context, instances !== undefined)),
    statusOf: ({ impaired }) => ({ closesAs: instances && impaired.length === 0 ? 'converged' : undefined }),
  };
}

/** An instance stays impaired until it is `OK` or gone: ECS having no health status for it is not a recovery. */
function nextImpaired(
  instance: Instance,
  watch: ClusterWatch,
  { state: { alerts }, observation, clock }: ClusterContext,
): ImpairedInstance[] {
  const { id, ec2Id, health, provider, active, failedChecks, lastFailedAt } = instance;
  const before = watch.impaired.find((each) => each.id === id);
  if (health !== 'impaired') return before && !health ? [before] : [];
  const managed = provider ? (known(observation.managedProviders)?.includes(provider) ?? before?.managed) : false;
  // An open alert would otherwise resolve while the instance is impaired, only to open again.
  const continues = before && (isOpen(alerts, INSTANCE_IMPAIRED) || !recoveredBetween(before, instance));
  const since = continues
    ? before.since
    : Math.min(latestOnset(watch, alerts, clock.now), instance.impairedSince ?? clock.now);
  return [{ id, ec2Id, active, failedChecks, lastFailedAt, managed, since }];
}

/** A watch rebuilt after damage has its alert but not its instances. Any instance that is impaired now counts as overdue. */
function latestOnset({ impaired }: ClusterWatch, alerts: AlertState, now: number): number {
  return impaired.length === 0 && isOpen(alerts, INSTANCE_IMPAIRED) ? now - ALERT_AFTER.managed : now;
}

/** Whether the instance was healthy between two reads: its earlier failed health checks had passed before the current ones failed. */
function recoveredBetween(
  { lastFailedAt = Infinity }: ImpairedInstance,
  { impairedSince = 0, lastMendedAt = 0 }: Instance,
): boolean {
  return impairedSince > Math.max(lastFailedAt, lastMendedAt);
}

function instanceImpaired(watch: ClusterWatch, { state, clock }: ClusterContext, wasRead: boolean): Finding {
  const overdue = clock.overdue(
    watch.impaired,
    ({ since, managed }) => since + ALERT_AFTER[managed === false ? 'unmanaged' : 'managed'],
  );
  return {
    alert: INSTANCE_IMPAIRED,
    watch,
    blames: [],
    severity: 'warning',
    holds: wasRead && overdue.length > 0,
    cleared: wasRead && overdue.length === 0 ? 'Each of the instances is OK or gone.' : undefined,
    report: () => impairedReport(state.subject.cluster, overdue, clock.now),
  };
}
