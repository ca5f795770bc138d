import { Gate } from '../../../cli/wait/gate';
import { toOngoing } from '../../../lambda/aws/ongoing-deployment';
import { judge } from '../../../lambda/core/judge';
import { faultIn } from '../../../lambda/core/schema';
import { DEFAULT_TIMING } from '../../../lambda/core/settings/timing';
import { newState } from '../../../lambda/core/watch';
import { serviceRules } from '../../../lambda/service/rules';
import { rolloutReason } from '../../../lambda/service/sweep';
import { rebuildLoop } from '../../../lambda/store/rebuild';
import { STATE_OF } from '../../../lambda/store/state-item';
import { at, DENIED, ok, task } from './one-watch';
import { serviceWith } from './random-checks';

const SUBJECT = { type: 'service', cluster: 'prod', name: 'web' } as const;
const primary = { id: 'ecs-svc/2', createdAt: at(0), rollout: 'in-progress' };
const service = serviceWith([primary]);
const listed = [{ arn: 'deployment/2', phase: 'ongoing', createdAt: at(0), attemptedId: primary.id }];
const old = (stopped?) => ({ ...task(-99, stopped), id: `old-${stopped}`, revisionId: 'ecs-svc/1' });
const stopping = (since) => ({ ...old(since), phase: 'stopping' });
const full = [task(1), task(1.5)];

/** Times are minutes after the deployment began. */
function look(state, minutes, { tasks = [old(), old()], record = {}, ...reads } = {}) {
  const observation = {
    subject: ok(service),
    history: ok({ listed, ended: [] }),
    ongoing: ok(toOngoing({ status: 'IN_PROGRESS', ...record })),
    containers: ok({ healthChecked: false, nonEssential: [], restartable: [] }),
    tasks: ok(tasks),
    protection: ok([]),
    ...reads,
  };
  const settings = { timing: DEFAULT_TIMING, scope: {} };
  const judgement = judge(serviceRules, state ?? newState(SUBJECT), observation, settings, at(minutes));
  const of = (type) => judgement.effects.filter((effect) => effect.type === type);
  return {
    ...judgement,
    observation,
    of,
    told: of('message').map(({ message }) => `${message.kind} ${message.state}`),
  };
}

const blueGreen = (lifecycleStage) => ({ lifecycleStage, deploymentConfiguration: { strategy: 'BLUE_GREEN' } });

test.each([
  ['nothing happens', {}, 30],
  ['a task became ready at 12', { tasks: [old(), old(), task(12)] }, 42],
  ['an old task stopped at 20', { tasks: [old(), old(20)] }, 50],
  ['a crash loop has a task running', { tasks: [old(), old(), task(1, 2), task(29)] }, 31],
  ['an old task has been stopping since 2', { tasks: [...full, stopping(2)] }, 182],
  ['a cleanup follows a bake of unknown length', { tasks: [...full, old()], record: blueGreen('CLEAN_UP') }, 60],
  ['it bakes', { tasks: [...full, old()], record: blueGreen('BAKE_TIME') }, undefined],
  ['it bakes, and shows no stage', { tasks: [...full, old()], record: blueGreen(undefined) }, undefined],
  [
    'a rolling one bakes for its alarms',
    { tasks: full, record: { deploymentConfiguration: { alarms: { enable: true } } } },
    undefined,
  ],
])('when %s, the alert opens at the right minute', (_, reads, expected) => {
  let state = newState(SUBJECT);
  let openedAt: number | undefined;
  for (let minute = 29; minute < 200 && openedAt === undefined; minute++) {
    const judged = look(state, minute, reads);
    state = judged.state;
    if (judged.told.length > 0) openedAt = minute;
  }
  expect(openedAt).toBe(expected);
});

test('a failed read neither opens the alert nor resolves it', () => {
  expect(look(undefined, 30, { ongoing: DENIED }).told).toEqual([]);
  const later = look(look(undefined, 30).state, 40, { history: DENIED, ongoing: undefined });
  expect(later.told).toEqual([]);
  expect(later.state.watches).toHaveLength(1);
});

test('its events have no result and reach no target', () => {
  const milestones = look(undefined, 40, { tasks: [...full, old()] }).of('milestone');
  expect(milestones.map(({ milestone, record }) => [milestone, record.result])).toEqual([['opened', undefined]]);
});

const gateOn = (judged, deployment) =>
  new Gate({ until: 'full', deployment }, at(30), at(60)).decide(judged.observation, judged, at(30));

test('wait for a newer deployment, which ECS does not show yet, does not', () => {
  const judged = look(undefined, 30);
  expect(gateOn(judged, 'ecs-svc/3').status).toBeUndefined();
  expect(gateOn(judged, primary.id).status).toBe('alerting');
});

test('a new deployment does not take the age of the record that it replaced', () => {
  const newer = { ...primary, id: 'ecs-svc/3', createdAt: at(39) };
  expect(look(undefined, 40, { subject: ok(serviceWith([newer])) }).told).toEqual([]);
});

test('a rebuilt state keeps the alert, and does not take the deployment for an ended one', () => {
  const { of, state } = look(undefined, 30);
  const records = of('record').map(({ record }) => record);
  const entries = of('timeline').map(({ entry }) => entry);
  const outbox = { sequence: 0, items: [] };
  const remains = { subject: SUBJECT, triggers: [], outbox, records, entries };
  const rebuilt = rebuildLoop(remains, 'a fault', at(31)).state;
  expect(faultIn(STATE_OF.service, rebuilt)).toBeUndefined();
  expect(rebuilt.memory).toMatchObject({ seen: [], accountedId: undefined });
  const next = look(rebuilt, 35);
  expect(next.told).toEqual([]);
  expect(next.state.alerts.open[0].id).toBe(state.alerts.open[0].id);
});

test('a damaged stuck watch is named by its field', () => {
  const { state } = look(undefined, 30);
  const watches = [{ ...state.watches[0], revision: {} }];
  expect(faultIn(STATE_OF.service, { ...state, watches })).toContain('watches.0.revision.id');
});

test("the sweep's reason changes with each look that read the progress, and only then", () => {
  const reason = (state, minutes) => rolloutReason(state, service, listed, DEFAULT_TIMING, at(minutes));
  const fresh = newState(SUBJECT);
  expect(reason(fresh, 1)).toBe(reason(fresh, 30));
  expect(reason(fresh, 15 * 24 * 60)).toBeUndefined();
  expect(reason(look(fresh, 30, { ongoing: DENIED }).state, 35)).toBe(reason(fresh, 30));
  expect(reason(look(fresh, 30, { record: blueGreen('BAKE_TIME') }).state, 35)).not.toBe(reason(fresh, 30));
});
