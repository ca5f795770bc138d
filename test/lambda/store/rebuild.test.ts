import fc from 'fast-check';
import { clusterRules } from '../../../lambda/cluster/rules';
import { NO_STOPS, tallyFailure } from '../../../lambda/core/inbox/stop-counts';
import { judge } from '../../../lambda/core/judge';
import { DEFAULT_TIMING } from '../../../lambda/core/settings/timing';
import { iso, MINUTE } from '../../../lambda/core/time';
import { daemonRules } from '../../../lambda/daemon/rules';
import { rebuildLoop } from '../../../lambda/store/rebuild';
import { decodeLoop, encodeLoop } from '../../../lambda/store/state-item';
import { histories, judgeOnce, play } from '../service/random-checks';

/** The loop that the audit trail of these effects gives, as it is read back from the table. */
function rebuilt(subject, effects, now, extra = {}) {
  const records = [...new Map(effects.flatMap(({ record }) => (record ? [[record.watchId, record]] : []))).values()];
  const entries = effects.flatMap(({ entry }) => entry ?? []);
  const remains = { subject, triggers: [], records, entries, ...extra };
  return decodeLoop(encodeLoop({ ...rebuildLoop(remains, 'a fault', now), version: 1 }));
}

/** Adds to each check what the inbox, which outlasts a damaged state, has been told of the crashes so far. */
function withInbox(checks) {
  let tallies = [];
  return checks.map((check) => {
    for (const { id, revisionId } of check.observation.tasks?.value?.filter(({ stop }) => stop) ?? [])
      tallies = tallyFailure(
        tallies,
        { revisionId, clean: false },
        { task: id, at: Math.floor(check.now), cause: 'crash', quotes: [] },
      );
    return { ...check, observation: { ...check.observation, stops: { ok: true, value: { ...NO_STOPS, tallies } } } };
  });
}

const idsOf = (alerts) => alerts.map(({ id }) => id).sort();

describe('a service whose state is lost before any check', () => {
  const cases = fc.sample(histories, { seed: 7, numRuns: 60 }).flatMap((history) =>
    withInbox(play(history)).flatMap((check, index, checks) => {
      const past = checks.slice(0, index).flatMap(({ effects }) => effects);
      if (check.before.watches.length === 0) return [];
      const loop = rebuilt(check.before.subject, past, check.now);
      return [
        { check, past, loop, rest: checks.slice(index), judged: judgeOnce(loop.state, check.observation, check.now) },
      ];
    }),
  );

  test('keeps its watch and the ids of its open alerts, and its sequence rises', () => {
    const kinds = new Set(cases.flatMap(({ check }) => check.before.alerts.open.map(({ kind }) => kind)));
    expect([...kinds]).toEqual(
      expect.arrayContaining(['stall', 'tasks-failing', 'alarm-in-gap', 'cleanup-stall', 'blind']),
    );
    for (const { check, past, loop, judged } of cases) {
      expect(idsOf(loop.state.alerts.open)).toEqual(idsOf(check.before.alerts.open));
      expect(loop.outbox.items[0].sequence).toBeGreaterThan(past.length);
      expect(judged.effects.filter(({ milestone }) => milestone === 'opened')).toEqual([]);
    }
  });

  test('resolves no alert and closes no watch before the lost state would have', () => {
    const resolvedIn = ({ messages }) =>
      messages.flatMap(({ state, alertId }) => (state === 'resolved' ? alertId : []));
    const [early, resolved] = [[], new Set()];
    // Each case plays the rest of its history, and neighbouring cases are much alike.
    for (const { loop, rest } of cases.filter((_, index) => index % 3 === 0)) {
      const carried = idsOf(loop.state.alerts.open);
      let { state } = loop;
      for (const intact of rest) {
        if (!state.alerts.open.some(({ id }) => carried.includes(id))) break;
        const judged = judgeOnce(state, intact.observation, intact.now);
        const ended = state.alerts.open.filter(({ id }) => carried.includes(id) && resolvedIn(judged).includes(id));
        for (const { kind } of ended) resolved.add(kind);
        early.push(...idsOf(ended).filter((id) => idsOf(intact.state.alerts.open).includes(id)));
        state = judged.state;
      }
    }

    expect(early).toEqual([]);
    expect([...resolved]).toEqual(
      expect.arrayContaining(['stall', 'tasks-failing', 'alarm-in-gap', 'cleanup-stall', 'blind']),
    );
    for (const { check, judged } of cases)
      if (judged.record?.outcome) expect(check.record?.outcome).toBe(judged.record.outcome);
  });

  test('repeats no notice', () => {
    const noticed = cases.filter(({ check }) => check.before.watches[0].raised.includes('unprotected-gap'));
    expect(noticed.length).toBeGreaterThan(10);
    expect(noticed.flatMap(({ judged }) => judged.messages.filter(({ kind }) => kind === 'unprotected-gap'))).toEqual(
      [],
    );
  });
});

const NOW = Date.parse('2026-03-02T12:00:00Z');

function trailOf(kind, fields = {}) {
  const at = iso(NOW - 20 * MINUTE);
  const subject = { subjectType: 'service', cluster: 'prod', subject: 'web' };
  const record = {
    watchId: 'w',
    ...subject,
    openedAt: at,
    completedAt: at,
    alertsRaised: [kind],
    alertsOpen: [kind],
    ...fields,
  };
  const entry = {
    watchId: 'w',
    at,
    entry: 'alert',
    text: '',
    alertId: 'same',
    kind,
    severity: 'warning',
    state: 'open',
  };
  return [
    { type: 'timeline', entry },
    { type: 'record', record },
  ];
}

function messagesOf(rules, state, observation, now = NOW) {
  const { effects } = judge(rules, state, observation, { timing: DEFAULT_TIMING, scope: {} }, now);
  return effects.flatMap(({ message }) => (message ? `${message.alertId} ${message.state}` : []));
}

const ok = (value) => ({ ok: true, value });

test.each([
  ['impaired', 'same reminder'],
  ['ok', 'same resolved'],
])('after a rebuild, an instance that is %s, with no time for it, gives "%s"', (health, message) => {
  const { state } = rebuilt({ type: 'cluster', cluster: 'prod', name: 'prod' }, trailOf('instance-impaired'), NOW);
  const instances = [{ id: 'one', active: true, health, failedChecks: [] }];
  expect(messagesOf(clusterRules, state, { subject: ok({ instances }) })).toEqual([message]);
});

test("after a rebuild, a daemon's failed starts resolve only after a whole soak", () => {
  const { state } = rebuilt({ type: 'daemon', cluster: 'prod', name: 'logs' }, trailOf('tasks-failing'), NOW);
  const observation = { subject: ok({ arn: 'logs', deleted: false, revisions: [] }), tasks: ok([]) };
  expect(messagesOf(daemonRules, state, observation)).toEqual(['same reminder']);
  expect(messagesOf(daemonRules, state, observation, NOW + DEFAULT_TIMING.soak)).toEqual(['same resolved']);
});

test('what waits in a sound outbox counts as newer than the audit trail, and stays queued', () => {
  const [, { record }] = trailOf('stall');
  const identity = { subjectType: 'service', cluster: 'prod', subject: 'web' };
  const closed = { type: 'record', record: { ...record, ...identity, alertsOpen: [], outcome: 'converged' } };
  const outbox = { sequence: 50_000, items: [{ sequence: 50_000, at: NOW, effect: closed, pending: ['audit'] }] };
  const loop = rebuilt({ type: 'service', cluster: 'prod', name: 'web' }, trailOf('stall'), NOW, { outbox });
  expect(loop.state.watches).toEqual([]);
  expect(loop.outbox.items).toMatchObject([
    outbox.items[0],
    { sequence: NOW + 1, effect: { entry: { entry: 'repaired' } } },
  ]);
});

const WEB = { type: 'service', cluster: 'prod', name: 'web' };

test.each([
  ['critical', ['It raised traffic-regression.']],
  ['warning', []],
])("a rollout's episode is no ended deployment, and its %s alert leaves the blame %j", (severity, blames) => {
  const watchId = 'rollout:ecs-svc/2@';
  const fields = { watchId, deploymentId: 'ecs-svc/2', alertsOpen: [], outcome: 'superseded' };
  const [{ entry }, record] = trailOf('traffic-regression', fields);
  const { memory } = rebuilt(WEB, [{ entry: { ...entry, watchId, severity } }, record], NOW).state;
  expect([memory.seen, memory.accountedId]).toEqual([[], undefined]);
  expect(memory.windows.map(({ blame }) => blame)).toEqual(blames);
});

test('a rebuilt watch keeps its proof and its suspicion, and takes no blame for an alert that it only lists', () => {
  const rebuiltWith = (kind, fields = {}) =>
    rebuilt(WEB, trailOf(kind, { result: 'succeeded', target: { id: 'ecs-svc/2' }, ...fields }), NOW).state;
  const proven = { verdict: 'good', provenBy: ['traffic'], soaked: true };
  expect(rebuiltWith('cleanup-stall', proven).watches).toMatchObject([proven]);
  expect(rebuiltWith('rollout-outage').watches[0].doubt).toBe('It raised rollout-outage.');
  expect(rebuiltWith('traffic-regression').memory.pastRevisions.map(({ verdict }) => verdict)).toEqual([undefined]);
});
