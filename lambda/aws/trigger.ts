/** What an execution is started with: an event from ECS, or the name of a subject. */

import * as z from 'zod/mini';
import { DEPLOYMENT_EVENT } from '../core/names';
import { parseSubjectKey, type Subject, subjectKey } from '../core/subject';
import type { Nudge } from '../core/watch';
import { shortName } from '../core/words';
import { parseEcsArn } from './arn';
import { findCluster } from './clusters';
import type { EcsSource } from './sources';

export class MalformedEventError extends Error {
  override readonly name = 'MalformedEventError';
}

export interface Trigger {
  readonly subject: Subject;
  readonly nudge: Nudge;
}

/** The input with which a hand-over or the sweep starts a subject's loop. */
export function triggerInput(subject: Subject): string {
  return JSON.stringify({ subject: subjectKey(subject) });
}

const NamedSubject = z.object({ subject: z.string() });

const EcsEvent = z.object({
  'detail-type': z.string(),
  time: z.nullish(z.string()),
  resources: z.array(z.string()),
  detail: z.object({ eventName: z.string(), deploymentId: z.nullish(z.string()), clusterArn: z.nullish(z.string()) }),
});

const ECS_NAME = /^[\w-]{1,255}$/;

export async function readTrigger(source: EcsSource, input: unknown, now: number): Promise<Trigger> {
  const named = NamedSubject.safeParse(input);
  const subject = named.success ? parseSubjectKey(named.data.subject) : undefined;
  if (subject) return { subject, nudge: { receivedAt: now } };

  const parsed = EcsEvent.safeParse(input);
  if (!parsed.success) {
    const fields = parsed.error.issues.map(({ path }) => path.join('.') || 'the event itself');
    throw new MalformedEventError(`Missing or of the wrong type: ${fields.join(', ')}.`);
  }
  const { time, resources, detail } = parsed.data;
  const isOneOf = (names: readonly string[]): boolean => names.includes(detail.eventName);
  const says = isOneOf(DEPLOYMENT_EVENT.completed)
    ? 'completed'
    : isOneOf(DEPLOYMENT_EVENT.failed)
      ? 'failed'
      : undefined;
  if (!says) throw new MalformedEventError(`${detail.eventName} is not the end of a deployment.`);

  const serviceArn = resources.find((each) => parseEcsArn(each)?.kind === 'service');
  const path = parseEcsArn(serviceArn)?.path ?? [];
  if (!serviceArn || path.length > 2 || !path.every((part) => ECS_NAME.test(part))) {
    throw new MalformedEventError('resources holds no ARN of an ECS service.');
  }
  const deploymentId = detail.deploymentId?.slice(0, 100);
  const told = path.length === 2 ? path[0] : shortName(detail.clusterArn ?? '');
  const cluster = told && ECS_NAME.test(told) ? told : await findCluster(source, serviceArn, deploymentId);
  // The envelope's time, since `detail.updatedAt` can be minutes before the completion.
  const at = Math.min(now, Date.parse(time ?? '') || now);
  return {
    subject: { type: 'service', cluster, name: shortName(serviceArn) },
    nudge: { receivedAt: now, event: { at, says, deploymentId } },
  };
}
