/** Runs the service judge over arbitrary, even contradictory, series of observations. */
import fc from 'fast-check';
import { judge } from '../../../lambda/core/judge';
import { DEFAULT_TIMING } from '../../../lambda/core/settings/timing';
import { DAY, HOUR, MINUTE } from '../../../lambda/core/time';
import { newState } from '../../../lambda/core/watch';
import { serviceRules } from '../../../lambda/service/rules';

export const T = Date.parse('2026-03-02T10:00:00Z');
export const TARGET = 'ecs-svc/2';
const SOURCE = 'ecs-svc/1';

const mostly = (usual, other) => fc.oneof({ weight: 5, arbitrary: fc.constant(usual) }, other);

const stage = fc.record({
  desired: mostly(4, fc.integer({ min: 0, max: 6 })),
  running: mostly(4, fc.integer({ min: 0, max: 6 })),
  unhealthy: mostly(0, fc.integer({ min: 0, max: 2 })),
  crashes: mostly(0, fc.integer({ min: 0, max: 3 })),
  source: mostly(0, fc.integer({ min: 0, max: 2 })),
  stopping: mostly(0, fc.integer({ min: 0, max: 2 })),
  protected: fc.boolean(),
  alarm: mostly(false, fc.boolean()),
  failing: mostly('none', fc.constantFrom('subject', 'tasks', 'alarms', 'protection')),
  /** How many checks see this, and how late each comes. */
  checks: fc.integer({ min: 1, max: 16 }),
  late: mostly(0, fc.constantFrom(3 * MINUTE, 2 * HOUR, DAY)),
});

export const histories = fc.record({
  healthChecked: fc.boolean(),
  stages: fc.array(stage, { minLength: 1, maxLength: 8 }),
});

/** A service as ECS shows it. The first revision is its primary. */
export function serviceWith(revisions, desired = 2) {
  return { controller: 'ECS', deleted: false, desired, primary: revisions[0], revisions, alarmNames: [], events: [] };
}

export const ended = {
  arn: 'deployment/2',
  result: 'succeeded',
  startedAt: T - 5 * MINUTE,
  endedAt: T,
  target: { id: TARGET, requested: 4, running: 3 },
  sources: [{ id: SOURCE, running: 1 }],
  criteria: { healthyPercent: 75, cleanup: 'DEFERRED' },
  alarmNames: ['errors'],
  triggeredAlarms: [],
  reasons: [],
};

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

function observe(seen, healthChecked, state, now) {
  const read = (name, value) =>
    seen.failing === name
      ? { ok: false, failure: { action: name, reason: 'throttled', error: 'Rate exceeded' } }
      : { ok: true, value };
  const primary = { id: TARGET, running: seen.running, pending: 0, createdAt: T - 5 * MINUTE, rollout: 'completed' };
  const revisions = [primary, { id: SOURCE, running: seen.source, pending: 0, createdAt: T - DAY }];
  const subject = read('subject', serviceWith(revisions, seen.desired));
  if (!subject.ok) return { subject };
  const crash = { code: 'EssentialContainerExited', containers: [] };
  const tasks = read('tasks', [
    ...times(seen.running, (n) => ({
      id: `t${n}`,
      revisionId: TARGET,
      phase: 'running',
      healthy: healthChecked ? n >= seen.unhealthy : undefined,
    })),
    ...times(seen.crashes, (n) => ({
      id: `c${now}${n}`,
      revisionId: TARGET,
      phase: 'stopped',
      stoppingAt: now,
      stop: crash,
    })),
    ...times(seen.source, (n) => ({ id: `s${n}`, revisionId: SOURCE, phase: 'running' })),
    ...times(seen.stopping, (n) => ({ id: `x${n}`, revisionId: SOURCE, phase: 'stopping', stoppingAt: T })),
  ]);
  return {
    subject,
    history: read('history', { listed: [], ended: state.watchesOpened === 0 ? [ended] : [] }),
    containers: read('containers', { healthChecked, nonEssential: [], restartable: [] }),
    tasks,
    alarms: read('alarms', [{ name: 'errors', firing: seen.alarm, since: seen.alarm ? now : T - DAY }]),
    protection: tasks.ok
      ? read('protection', seen.protected ? times(seen.source, (n) => ({ taskId: `s${n}` })) : [])
      : undefined,
  };
}

export function judgeOnce(state, observation, now) {
  const judgement = judge(
    serviceRules,
    state,
    observation,
    { timing: DEFAULT_TIMING, scope: {}, signalsOff: ['queue', 'load'] },
    now,
  );
  const messages = judgement.effects.flatMap((effect) => effect.message ?? []);
  const record = judgement.effects.find((effect) => effect.record)?.record;
  return { ...judgement, messages, record };
}

/** Every check of one watch, until it closes or the stages run out. */
export function play({ healthChecked, stages }) {
  let state = { ...newState({ type: 'service', cluster: 'prod', name: 'web' }), triggers: [{ receivedAt: T }] };
  let now = T + 1000;
  const checks = [];
  for (const seen of stages.flatMap((each) => times(each.checks, () => each))) {
    const observation = observe(seen, healthChecked, state, now);
    const judged = judgeOnce(state, observation, now);
    checks.push({ ...judged, before: state, seen, observation, now });
    if (judged.nextCheckAt === undefined) break;
    state = judged.state;
    now = judged.nextCheckAt + seen.late;
  }
  return checks;
}
