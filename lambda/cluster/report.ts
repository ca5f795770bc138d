import * as z from 'zod/mini';
import type { AlertDefinition, AwsCommand, Report, Step } from '../alerts/alert';
import { instanceName, MOST_INSTANCES_NAMED } from '../core/instance';
import { maybeFlag, maybeText, maybeTime, text, texts, time } from '../core/schema';
import { count, lasting, listFacts } from '../core/words';

/** Trouble with instances or daemons judges no deployment, and going back cannot cure it. */
export const HOST_ALERT = {
  about: 'subject',
  verdict: 'none',
  goingBack: 'never',
  silencedBy: [],
  remindEvery: 'by-severity',
  ownCauses: {},
} satisfies Partial<AlertDefinition>;

export const ImpairedInstance = z.object({
  id: text,
  ec2Id: maybeText,
  active: z.boolean(),
  failedChecks: texts,
  lastFailedAt: maybeTime,
  since: time,
  /** Whether it is a Managed Instance, which ECS replaces. Absent while its capacity provider cannot be read. */
  managed: maybeFlag,
});
export type ImpairedInstance = z.infer<typeof ImpairedInstance>;

/** ECS drains at most 10 instances a call. */
export function drainStep(text: string, cluster: string, ids: readonly string[]): Step[] {
  const batches = [ids.slice(0, 10), ids.slice(10, MOST_INSTANCES_NAMED)].filter((batch) => batch.length > 0);
  const drain = ['ecs', 'update-container-instances-state', '--cluster', cluster, '--status', 'DRAINING'] as const;
  const commands = batches.map((batch): AwsCommand => [...drain, '--container-instances', ...batch]);
  return commands.length > 0 ? [{ text, commands }] : [];
}

function hasLostItsAgent({ failedChecks }: ImpairedInstance): boolean {
  return failedChecks.some((check) => check.startsWith('AGENT_CONNECTIVITY'));
}

export function impairedReport(cluster: string, impaired: readonly ImpairedInstance[], now: number): Report {
  const shown = impaired.slice(0, MOST_INSTANCES_NAMED);
  const onEc2 = impaired.filter(({ managed }) => managed === false).length;
  const managed = impaired.filter((each) => each.managed).length;
  const describe = ['ecs', 'describe-container-instances', '--cluster', cluster] as const;
  const health = ['--include', 'CONTAINER_INSTANCE_HEALTH', '--container-instances', ...shown.map(({ id }) => id)];
  return {
    headline: `has ${count(impaired.length, 'impaired container instance')}`,
    summary: [
      ...(onEc2 > 0
        ? [`${count(onEc2, 'instance')} on EC2: ECS will not replace an impaired one, so someone has to.`]
        : []),
      ...(managed > 0
        ? [`${count(managed, 'Managed Instance')}: ECS should have replaced an impaired one by now, and has not.`]
        : []),
      'Tasks on an impaired instance may be out of reach of ECS, and still count as running.',
    ],
    facts: listFacts(
      'Instance',
      shown.map(
        (each) => `${instanceName(each)}  IMPAIRED for ${lasting(now - each.since)}${each.active ? '' : ', draining'}`,
      ),
      impaired.length,
    ),
    cause: impaired.length > 0 && impaired.every(hasLostItsAgent) ? 'agent-disconnected' : 'unknown',
    evidence: 'The checks that fail:',
    quotes: [...new Set(impaired.flatMap(({ failedChecks }) => failedChecks))].slice(0, 5),
    steps: [
      { text: 'See which checks fail:', commands: [[...describe, ...health]] },
      ...drainStep(
        'Drain them, so that their tasks move:',
        cluster,
        shown.filter(({ active }) => active).map(({ id }) => id),
      ),
      ...(onEc2 > 0 ? [{ text: 'On EC2, then restart the ECS agent or terminate the instance.', commands: [] }] : []),
    ],
  };
}
