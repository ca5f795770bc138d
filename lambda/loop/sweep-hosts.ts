/** A cluster has few daemons and one set of instances, so the sweep can afford to judge each in full. */

import { listDaemons } from '../aws/daemons';
import type { Judgement } from '../core/judge';
import { isOn } from '../core/settings/scope';
import { type Subject, subjectKey } from '../core/subject';
import type { SweepCursor } from '../core/sweep-progress';
import type { SubjectState } from '../core/watch';
import { shortName } from '../core/words';
import { type DaemonState, memoryOf } from '../daemon/state';
import { type ClusterState, examineCluster, examineDaemon } from './subjects';
import type { SweepRun, Turn } from './sweep-run';

function examine(run: SweepRun, state: SubjectState): Promise<Judgement> {
  if (state.subject.type === 'cluster') return examineCluster(run.reader, state as ClusterState, run.runtime.settings);
  // A trigger would make the look read tags, so only the memory that it leads to is passed on.
  const memory = memoryOf(run.withTrigger(state as DaemonState), run.now());
  return examineDaemon(run.reader, { ...(state as DaemonState), memory }, run.runtime.settings);
}

/** The judgement is thrown away. It only tells whether a loop would have anything to do. */
async function sweepSubject(run: SweepRun, subject: Subject): Promise<void> {
  const loopOf = await run.runtime.states.loadMany([subject]);
  const loop = await loopOf(subject);
  if (await run.leaveToLoop(loop)) return;
  const { state, failedReads } = await examine(run, loop.state);
  if (state.watchesOpened > loop.state.watchesOpened) await run.start(subject, `watch ${state.watchesOpened}`);
  else if (failedReads[0]) throw new Error(`${failedReads[0].action} failed with ${failedReads[0].error}`);
}

export async function sweepDaemons(
  run: SweepRun,
  cluster: string,
  { after = '' }: SweepCursor,
  turn: Turn,
): Promise<SweepCursor | undefined> {
  if (!isOn(run.runtime.settings.scope, 'daemons')) return undefined;
  const arns = await listDaemons(run.reader, `${run.reader.arnPrefix}cluster/${cluster}`);
  const names = arns.map(shortName).filter((name) => name > after);

  for (const name of names.sort()) {
    const subject: Subject = { type: 'daemon', cluster, name };
    await turn.isolated(subjectKey(subject), () => sweepSubject(run, subject));
    if (turn.isOver() && name !== names.at(-1)) return { after: name };
  }
  return undefined;
}

export async function sweepInstances(run: SweepRun, cluster: string, _: SweepCursor, turn: Turn): Promise<undefined> {
  const subject: Subject = { type: 'cluster', cluster, name: cluster };
  if (isOn(run.runtime.settings.scope, 'instances'))
    await turn.isolated(subjectKey(subject), () => sweepSubject(run, subject));
}
