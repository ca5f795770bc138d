/** Carries out the request in a service's state, at most once, and stores the outcome for Check to report. */

import { listDeployments, toSummaries } from '../aws/deployments';
import type { Port } from '../aws/port';
import { ReadError, Reader } from '../aws/reader';
import { describeServices, toService } from '../aws/services';
import { readDefinitionFacts } from '../aws/task-definitions';
import type { LoopState } from '../core/loop-state';
import type { RuntimeSettings } from '../core/settings/runtime';
import type { Subject } from '../core/subject';
import { SECOND } from '../core/time';
import { shortName } from '../core/words';
import type { ServiceMemory } from '../service/state';
import type { InboxStore } from '../store/inbox';
import type { Rollbacks } from '../store/rollbacks';
import { carryOut, type EcsWriter } from './carry-out';
import { historyOf, lastWell, whyNotOneStep } from './history';
import { type LastLook, TOO_LATE, whyStop } from './last-look';
import { pinsATag } from './pinned-copy';
import { type Plan, planRollback } from './plan';
import { type Destination, expiryOf, type RollbackOutcome, type RollbackRequest } from './request';

const LAST_LOOK_WITHIN = 2 * SECOND;
const MOST_LAST_LOOKS = 3;

export interface RollbackRuntime {
  readonly settings: RuntimeSettings;
  readonly port: Port;
  readonly inboxes: Pick<InboxStore, 'load'>;
  readonly rollbacks: Rollbacks;
}

interface Attempt {
  readonly runtime: RollbackRuntime;
  readonly reader: Reader;
  readonly subject: Subject;
  readonly request: RollbackRequest;
}

type Workable = Exclude<Plan, { type: 'none' }>;

/** For the Rollback function. */
export function rollBack(runtime: RollbackRuntime, loop: LoopState, writer: EcsWriter): Promise<void> {
  return claimAndAct(runtime, loop, Infinity, writer);
}

/** For Check, under `dry-run`: every step but the writes to ECS. */
export function rehearse(runtime: RollbackRuntime, loop: LoopState, deadline: number): Promise<void> {
  return claimAndAct(runtime, loop, deadline);
}

/** Without a writer it takes only a `dry-run` request, and with one only an `on` request. */
async function claimAndAct(
  runtime: RollbackRuntime,
  { state, rollback }: LoopState,
  deadline: number,
  writer?: EcsWriter,
): Promise<void> {
  const { port, rollbacks } = runtime;
  const { subject } = state;
  const request = rollback?.pending;
  if (request?.mode !== (writer ? 'on' : 'dry-run') || port.now() >= expiryOf(request)) return;
  if (!(await rollbacks.claim(subject, request))) return;

  const reader = new Reader(port, { deadline: Math.min(deadline, expiryOf(request)) });
  const outcome = await planAndAct({ runtime, reader, subject, request }, state.memory as ServiceMemory, writer).catch(
    // `carryOut` throws nothing, so nothing has been written to ECS.
    (error: unknown): RollbackOutcome => ({ type: 'failed', why: describeFailure(error) }),
  );
  await rollbacks.finish(subject, request, outcome);
}

function describeFailure(error: unknown): string {
  if (error instanceof ReadError) return `${error.failure.action} failed with ${error.failure.error}`;
  return `A step before the call to ECS failed with ${error instanceof Error ? error.name : 'an error'}.`;
}

async function planAndAct(attempt: Attempt, memory: ServiceMemory, writer?: EcsWriter): Promise<RollbackOutcome> {
  const { runtime, reader, subject, request } = attempt;
  const look = await lookAgain(attempt);
  const stop = whyStop(request, look, reader.now());
  if (stop !== undefined || !look.service) return { type: 'declined', why: stop ?? TOO_LATE };

  const history = historyOf(memory);
  const choice = lastWell(history, request.revisionId);
  const { to } = choice;
  const tooFar = whyNotOneStep(choice);
  if (tooFar) return { type: 'declined', why: tooFar };
  const definition = to && (await readDefinitionFacts(reader, to.taskDefinition));
  const plan = planRollback({ service: look.service, history, currentId: request.revisionId, definition });
  if (plan.type === 'none') return { type: 'declined', why: plan.why };

  const refusal = await runtime.rollbacks.countAgainstLimits(subject, request, reader.now());
  if (refusal !== undefined) return { type: 'declined', why: refusal };
  return writer ? deploy(attempt, plan, writer) : { type: 'rehearsed', to: destinationOf(plan) };
}

/** The reads run in parallel, so that all are as fresh as possible when `UpdateService` is called. */
async function lookAgain({ runtime, reader, subject, request }: Attempt): Promise<LastLook> {
  const [{ mute }, [service], briefs] = await Promise.all([
    runtime.inboxes.load(subject),
    describeServices(reader, subject.cluster, [subject.name]),
    listDeployments(reader, subject, request.startedAt),
  ]);
  return {
    subject,
    service: service && toService(service),
    listed: toSummaries(briefs),
    settings: { ...runtime.settings, mutedUntil: mute?.until },
  };
}

/** A fix can land while one read waits for a slow reply, so reads that took long are repeated. */
async function whyStopNow(attempt: Attempt): Promise<string | undefined> {
  const { request, reader } = attempt;
  for (let looks = 0; looks < MOST_LAST_LOOKS; looks += 1) {
    const beganAt = reader.now();
    const stop = whyStop(request, await lookAgain(attempt), reader.now());
    if (stop !== undefined || reader.now() - beganAt <= LAST_LOOK_WITHIN) return stop;
  }
  return 'AWS answered too slowly to rule out a newer deployment.';
}

function destinationOf({ type, to, pins, alsoDiffers }: Workable): Destination {
  return {
    taskDefinition: to.taskDefinition,
    isCopy: type === 'copy',
    isPinned: pinsATag({ to, pins }) || undefined,
    alsoDiffers,
  };
}

async function deploy(attempt: Attempt, plan: Workable, writer: EcsWriter): Promise<RollbackOutcome> {
  const done = await carryOut(writer, attempt.subject, plan, () => whyStopNow(attempt));
  const { registered } = done;
  switch (done.type) {
    case 'sent':
      return { type: 'sent', to: destinationOf(plan), deployed: done.taskDefinition };
    case 'stopped':
      return { type: 'declined', why: done.reason, registered };
    case 'unchecked':
      return { type: 'failed', why: describeFailure(done.thrown), registered };
    case 'refused':
      return { type: 'failed', why: `${done.action} failed with ${done.error}`, registered };
    case 'unknown':
      return {
        type: 'unknown',
        why: `The outcome is unknown: the call to deploy ${shortName(done.taskDefinition)} ended with ${done.error}, and ECS may have taken it.`,
        registered,
      };
  }
}
