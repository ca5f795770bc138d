import { listClusters } from '../aws/clusters';
import { chunk } from '../aws/reader';
import { OVERDUE_AFTER } from '../core/loop-state';
import { METRIC } from '../core/names';
import { includesCluster } from '../core/settings/scope';
import { subjectKey } from '../core/subject';
import { type SweepPosition, type SweepProgress, sweepOrder } from '../core/sweep-progress';
import { SECOND } from '../core/time';
import { sweepDaemons, sweepInstances } from './sweep-hosts';
import { SweepRun, type SweepRuntime, type Turn } from './sweep-run';
import { sweepServices } from './sweep-services';
import { measure } from './telemetry';

/** How many failures, and how many stuck subjects, `status` can name. */
const MOST_NAMED = 10;

/** The safety net: restarts loops that have died, and starts those whose event never came. No part's failure stops another. */
export async function sweep(runtime: SweepRuntime): Promise<void> {
  const { progress, live } = runtime;
  const run = new SweepRun(runtime);
  let before: SweepProgress | undefined;
  const wasLoaded = await run.isolated('its own progress', async () => {
    before = await progress.load();
  });
  run.recallStarts(before?.starts);

  const [reached] = await Promise.all([
    sweepAccount(run, before),
    run.isolated('overdue loops', () => restartOverdue(run)),
    run.isolated('open watches', async () => measure(METRIC.openWatches, await live.countOpenWatches())),
  ]);

  const { failures, stuck } = run;
  if (failures.length + stuck.length > 0) measure(METRIC.sweepFailures, failures.length + stuck.length);
  // An item that could not be read may be a newer release's, or hold a position that is still good.
  if (!wasLoaded) return;
  await progress.save({
    ...reached,
    ranAt: run.startedAt,
    sweepEvery: runtime.settings.sweepEvery,
    failures: failures.slice(0, MOST_NAMED),
    stuck: stuck.slice(0, MOST_NAMED),
    starts: run.starts,
  });
}

/** The index can lag, so each loop's own item says whether it is overdue. */
async function restartOverdue(run: SweepRun): Promise<void> {
  const { live, states } = run.runtime;
  for (const subjects of chunk(await live.loopsDueBefore(run.now() - OVERDUE_AFTER), 100)) {
    const loopOf = await states.loadMany(subjects);
    for (const subject of subjects) {
      if (run.isOutOfTime()) throw new Error('The time ran out before every overdue loop had been restarted.');
      await run.isolated(subjectKey(subject), async () => void (await run.leaveToLoop(await loopOf(subject))));
    }
  }
}

/** Each sweeps some of a cluster's subjects of one kind, and says where to go on, or nothing if they are all done. */
const SWEEPERS = [sweepServices, sweepDaemons, sweepInstances];

/** With 10 calls under way in each, this stays within the SDK's 50 connections even if all of them hang. */
const CLUSTERS_AT_ONCE = 4;
/** After this long, a cluster in which something has failed goes to the back of the line. */
const FAILING_TURN = 15 * SECOND;

/** Gives where it stopped, or nothing if the cluster is done. */
async function sweepCluster(run: SweepRun, from: SweepPosition): Promise<SweepPosition | undefined> {
  const { cluster } = from;
  const beganAt = run.now();
  let hasFailed = false;
  const isSlow = (): boolean => hasFailed && run.now() - beganAt > FAILING_TURN;
  const turn: Turn = {
    async isolated(what, work) {
      if (!(await run.isolated(what, work))) hasFailed = true;
    },
    isOver: () => run.isOutOfTime() || isSlow(),
  };
  let position = from;
  for (let sweeper = SWEEPERS[position.step]; sweeper; sweeper = SWEEPERS[position.step]) {
    if (turn.isOver()) return { ...position, slow: isSlow() || undefined };
    const [current, sweep] = [position, sweeper];
    // A page that cannot be listed ends this kind of subject for this pass. The next pass starts it afresh.
    position = { cluster, step: current.step + 1 };
    await turn.isolated(cluster, async () => {
      const cursor = await sweep(run, cluster, current, turn);
      if (cursor) position = { cluster, step: current.step, ...cursor };
    });
  }
  return undefined;
}

/** Sweeps every cluster from where it was left, so that one whose calls hang delays no other. Gives what is left undone. */
async function sweepAccount(
  run: SweepRun,
  before: SweepProgress | undefined,
): Promise<Pick<SweepProgress, 'clusters' | 'position' | 'unfinished'>> {
  let clusters = before?.clusters ?? [];
  await run.isolated('the list of clusters', async () => {
    clusters = await listClusters(run.reader);
  });
  clusters = clusters.filter((name) => includesCluster(run.runtime.settings.scope, name));
  const waiting = sweepOrder(clusters, before);
  const begun: SweepPosition[] = [];
  const work = async (): Promise<void> => {
    while (!run.isOutOfTime()) {
      const next = waiting.shift() ?? begun.shift();
      if (!next) return;
      const stoppedAt = await sweepCluster(run, next);
      if (stoppedAt) begun.push(stoppedAt);
    }
  };
  await Promise.all(Array.from({ length: CLUSTERS_AT_ONCE }, work));
  const leftMidway = waiting.slice(1).filter(({ step, token, after }) => step > 0 || token || after);
  return { clusters, position: waiting[0], unfinished: [...begun, ...leftMidway] };
}
