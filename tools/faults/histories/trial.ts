/** Plays a history, and keeps what only the model knows: which revisions are broken, and when trouble was nobody's. */

import { type Duration, millis } from '../../../sim/duration';
import type { Account } from '../../../sim/ecs/account';
import type { Deployment } from '../../../sim/ecs/deployment';
import type { Service } from '../../../sim/ecs/service';
import type { Revision } from '../../../sim/ecs/task';
import type { TaskDefinition } from '../../../sim/ecs/task-definitions';
import { balanced } from '../../../sim/scenarios/balanced';
import { type Cue, thisMoment } from '../../../sim/story';
import type { Outcome } from '../../../sim/world';
import { playDirectly } from '../../direct/play';
import { SETTINGS } from '../rollback/stories';
import type { History, Mishap, Step } from './plan';

const DESIRED = 3;
const OUTAGE_ERRORS = 0.4;
const USUAL_ERRORS = 0.001;
const ALARM_ERRORS = 0.05;
export const TICK = millis('10s');
const LONGEST_ROLLOUT_SECONDS = 150;

export interface Span {
  readonly name: Mishap['name'];
  readonly from: number;
  readonly until: number;
}

interface Truth {
  /** The step that registered each. The service's first has none, and is sound. */
  readonly madeBy: Map<TaskDefinition, Step>;
  /** The deployments that the history's steps started. Any other is an automatic rollback, or the service's first. */
  readonly steps: Map<Deployment, Step>;
  readonly mishaps: Span[];
  /** When a broken revision first crashed or failed a request. */
  readonly brokeAt: Map<Revision, number>;
  /** When a task of each first ran. */
  readonly ranAt: Map<TaskDefinition, number>;
}

export interface Trial extends Truth, Pick<Outcome, 'published'> {
  readonly history: History;
  readonly web: Service;
  readonly writes: Account['writes'];
}

const seconds = (count: number): Duration => `${count}s`;

/** It is not broken, and has run a task by `at`. */
export function isSound({ madeBy, ranAt }: Truth, definition: TaskDefinition, at: number): boolean {
  const isWhole = ['sound', 'deployed-at-zero', undefined].includes(madeBy.get(definition)?.change);
  return isWhole && (ranAt.get(definition) ?? Infinity) <= at;
}

/** Keeps the service's errors and its alarm in step with the tasks that run, whoever deployed them. */
function followTasks(ecs: Account, web: Service, { isBalanced, alarmLag }: History, truth: Truth): void {
  const { context } = ecs;
  const traffic = isBalanced ? ecs.traffic(web) : undefined;
  const alarm = alarmLag === undefined ? undefined : ecs.alarms.create('web-errors');
  if (alarm) web.tag({ 'watchdog:alarms': alarm.name });
  let last = 0;
  const tick = (): void => {
    const now = context.now();
    const running = web.revisions.flatMap((revision) => revision.running);
    let errors = truth.mishaps.some(({ from, until }) => from <= now && now < until) ? OUTAGE_ERRORS : 0;
    for (const { revision } of running) {
      if (!truth.ranAt.has(revision.taskDefinition)) truth.ranAt.set(revision.taskDefinition, now);
      const step = truth.madeBy.get(revision.taskDefinition);
      if (step?.change !== 'fails-requests') continue;
      errors = Math.min(1, errors + step.errors / running.length);
      if (!truth.brokeAt.has(revision)) truth.brokeAt.set(revision, now);
    }
    if (errors !== last) {
      traffic?.change({ errors: errors || USUAL_ERRORS }, { anyImage: true });
      context.after((alarmLag ?? 0) * 1000, () => (errors > ALARM_ERRORS ? alarm?.fire(now) : alarm?.clear()));
    }
    last = errors;
    context.after(TICK, tick);
  };
  tick();
}

function deploy(web: Service, step: Step, truth: Truth): Deployment {
  const { context } = web;
  const earlier = web.revisions.findLast(
    ({ taskDefinition }) =>
      taskDefinition !== web.target.taskDefinition && isSound(truth, taskDefinition, context.now()),
  );
  web.scaleTo(step.change === 'deployed-at-zero' ? 0 : DESIRED);
  if (step.change === 'reverts' && earlier) return web.deploy({ taskDefinition: earlier.taskDefinition.arn });
  const deployment = web.deploy(step.change === 'never-starts' ? { fates: { failsToStart: 'image-pull' } } : {});
  const { target } = deployment;
  truth.madeBy.set(target.taskDefinition, step.change === 'reverts' ? { ...step, change: 'sound' } : step);
  if (step.change === 'crashes')
    deployment.onEnd(() =>
      context.after(step.crashesAfter * 1000, () => {
        target.fates = { pendingFor: '10s', dies: { after: '40s', of: 'crash' } };
        if (target.running.length > 0) truth.brokeAt.set(target, context.now());
        for (const task of target.running) task.stop('crash');
      }),
    );
  return deployment;
}

function* tell(web: Service, { steps }: History, truth: Truth): Generator<Cue, void, void> {
  const note = ({ name, lasts }: Mishap, after: number): void => {
    const from = web.context.now() + after * 1000;
    truth.mishaps.push({ name, from, until: from + lasts * 1000 });
  };
  for (const step of steps) {
    const { mishap } = step;
    if (mishap?.name.endsWith('before')) {
      note(mishap, 0);
      if (mishap.name === 'stray crash before') web.target.running[0]?.stop('crash');
      yield { pause: seconds(mishap.offset) };
    }
    const deployment = deploy(web, step, truth);
    truth.steps.set(deployment, step);
    yield deployment;
    if (mishap?.name.endsWith('after')) note(mishap, mishap.offset);
    yield { pause: seconds(step.stays) };
  }
}

export async function runTrial(history: History): Promise<Trial> {
  const truth: Truth = { madeBy: new Map(), steps: new Map(), mishaps: [], brokeAt: new Map(), ranAt: new Map() };
  const lengths = history.steps.map(
    ({ stays, mishap }) => stays + LONGEST_ROLLOUT_SECONDS + (mishap?.name.endsWith('before') ? mishap.offset : 0),
  );
  let world: Pick<Trial, 'web' | 'writes'> | undefined;
  const { published } = await playDirectly(
    {
      settings: SETTINGS,
      lasts: seconds(lengths.reduce((sum, each) => sum + each)),
      *story(ecs) {
        const spec = { name: 'web', desired: DESIRED, tags: { 'watchdog:rollback': 'true' } };
        const web = history.isBalanced ? balanced(ecs, {}, spec) : ecs.runningService(spec);
        world = { web, writes: ecs.writes };
        followTasks(ecs, web, history, truth);
        yield thisMoment(ecs);
        yield* tell(web, history, truth);
      },
    },
    { seed: history.seed },
  );
  if (!world) throw new Error('The history never began');
  return { ...truth, ...world, history, published };
}
