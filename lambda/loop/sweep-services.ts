import { listServices } from '../aws/clusters';
import { listDeployments, toSummaries } from '../aws/deployments';
import { chunk } from '../aws/reader';
import { describeServices, nameOfService, toService } from '../aws/services';
import type { LoopState } from '../core/loop-state';
import { policyOf } from '../core/policy';
import { includesSubject, isOn } from '../core/settings/scope';
import { type Subject, subjectKey } from '../core/subject';
import type { SweepCursor } from '../core/sweep-progress';
import { usesTaskSets } from '../service/discovery/task-sets';
import type { Service } from '../service/observation';
import type { ServiceState } from '../service/state';
import {
  firstLookDeadline,
  mayHaveEnded,
  newsOf,
  refreshFollowUp,
  rolloutReason,
  sweepVerdict,
  waitsForFirstLook,
} from '../service/sweep';
import type { SweepRun, Turn } from './sweep-run';

/** Sweeps one page of services, or as much of it as the turn allows. */
export async function sweepServices(
  run: SweepRun,
  cluster: string,
  { token, after = '' }: SweepCursor,
  turn: Turn,
): Promise<SweepCursor | undefined> {
  const { settings, states } = run.runtime;
  if (!isOn(settings.scope, 'services')) return undefined;
  const { names, next } = await listServices(run.reader, cluster, token);
  const subjects = names
    .filter((name) => name > after)
    .sort()
    .map((name): Subject => ({ type: 'service', cluster, name }))
    .filter((subject) => includesSubject(settings.scope, subject));
  const loopOf = await states.loadMany(subjects);

  const toDescribe = new Map<string, (service: Service) => Promise<void>>();
  for (const subject of subjects) {
    if (run.isOutOfTime()) return { token, after };
    await turn.isolated(subjectKey(subject), async () => {
      const loop = await loopOf(subject);
      if (!(await run.leaveToLoop(loop))) toDescribe.set(subject.name, (service) => sweepService(run, loop, service));
      else if (waitsForFirstLook(loop))
        toDescribe.set(subject.name, (service) => makeUrgentIfShort(run, loop, service));
    });
  }

  const batches = chunk([...toDescribe.keys()], 10);
  for (const batch of batches) {
    await turn.isolated(`${cluster}/${batch.join(',')}`, async () => {
      const sweeps = (await describeServices(run.reader, cluster, batch)).map(async (found) => {
        const name = nameOfService(found);
        const work = toDescribe.get(name);
        if (work)
          await turn.isolated(subjectKey({ type: 'service', cluster, name }), () =>
            work(toService(found, settings.teamTag)),
          );
      });
      await Promise.all(sweeps);
    });
    if (turn.isOver() && batch !== batches.at(-1)) return { token, after: batch.at(-1) };
  }
  return next ? { token: next } : undefined;
}

/** One call gives the counts of ten services, so the sweep learns which are short long before their loops get a slot. */
async function makeUrgentIfShort(run: SweepRun, loop: LoopState, service: Service): Promise<void> {
  const { settings, states } = run.runtime;
  const { subject } = loop.state;
  const { ignored, timing } = policyOf({ subject, tags: service.tags }, settings);
  const urgentAt = firstLookDeadline(loop, service, { ...timing, sweepEvery: settings.sweepEvery }, run.now());
  if (ignored || urgentAt === undefined || urgentAt >= (loop.urgentAt ?? Infinity)) return;
  const makeUrgent = (current: LoopState): LoopState =>
    waitsForFirstLook(current) ? { ...current, urgentAt } : current;
  const saved = await states.update(subject, makeUrgent, loop);
  // A running wait cannot be shortened, so a new execution takes over.
  if (waitsForFirstLook(saved) && (saved.dueAt ?? 0) > urgentAt) await run.start(subject, `short until ${urgentAt}`);
}

async function sweepService(run: SweepRun, loop: LoopState, service: Service): Promise<void> {
  const { settings, states } = run.runtime;
  const now = run.now();
  const state = run.withTrigger(loop.state as ServiceState);
  const { ignored, timing } = policyOf({ ...state, tags: service.tags }, settings);
  if (service.deleted || ignored) return;
  if (usesTaskSets(service) && !isOn(settings.scope, 'taskSets')) return;
  const listed = mayHaveEnded(state, service, now, settings.sweepEvery)
    ? toSummaries(await listDeployments(run.reader, state.subject, state.memory?.listAfter))
    : undefined;
  const verdict = sweepVerdict(state, service, listed, now);
  const reason =
    verdict.action === 'look' ? newsOf(service) : listed && rolloutReason(state, service, listed, timing, now);
  if (reason) await run.start(state.subject, reason);
  else if (verdict.action === 'note') await states.save({ ...loop, state: { ...loop.state, memory: verdict.memory } });
  else if (verdict.action === 'pass') {
    const refreshed = refreshFollowUp(loop.state as ServiceState, service, timing.followUpFor, now);
    if (refreshed) await states.save({ ...loop, state: refreshed });
  }
}
