import { joinGroup } from '../../../lambda/service/counts/target-health';
import { at, DENIED, ok, oneWatch, task } from './one-watch';
import { serviceWith } from './random-checks';

const WEB = { arn: 'targetgroup/web/1', container: 'app', port: 80 };
const target = (id, status = 'serving', port = 80) => ({ id, port, status, says: status });
const health = (targets, groups = [WEB]) => ({
  revisionId: 'ecs-svc/2',
  groups,
  targets: { [WEB.arn]: targets },
  instanceIds: { host: 'i-1' },
});
const addressed = (...addresses) => ({ addresses, bindings: [] });
const hosted = (...bindings) => ({ addresses: [], containerInstance: 'host', bindings });

test.each([
  ['its address', addressed('a'), [target('a', 'not-serving'), target('b')], 'not-serving'],
  ['its second address', addressed('a', 'a6'), [target('a6')], undefined],
  ['the port of its group', addressed('a'), [target('a', 'serving', 90), target('a', 'not-serving')], 'not-serving'],
  ['nothing, if it has no target', addressed('a'), [target('b')], 'not registered'],
  [
    'the host port of the container that is registered',
    hosted({ container: 'proxy', port: 80, hostPort: 1 }, { container: 'app', port: 80, hostPort: 2 }),
    [target('i-1', 'serving', 1), target('i-1', 'not-serving', 2)],
    'not-serving',
  ],
  ['the container port in host mode', hosted(), [target('i-1', 'leaving')], 'leaving'],
  ['no target, if ECS shows no way to reach it', addressed(), [target('a', 'not-serving')], undefined],
])('a task is judged by %s', (_, network, targets, says) => {
  expect(joinGroup(WEB, [{ ...task(0), id: 'one', network }], health(targets)).faults.get('one')?.says).toBe(says);
});

describe('a service behind a balancer', () => {
  const [a, b] = [task(-2), task(-1)].map((each, index) => ({ ...each, network: addressed('ab'[index]) }));
  const oneFails = ok(health([target('a'), target('b', 'not-serving')]));

  function look(watch, minute, tasks, targetHealth, more = {}) {
    const revision = { id: 'ecs-svc/2', running: 2, pending: 0, createdAt: at(-5) };
    return watch.look(minute, {
      tasks,
      targetHealth,
      service: { ...serviceWith([revision]), targetGroups: [WEB], ...more },
    });
  }

  test('stays stalled while the count of running tasks still holds one that was stopped', () => {
    const watch = oneWatch();
    look(watch, 0, [a, b], oneFails);
    expect(look(watch, 10, [a, b], oneFails).told).toContain('stall open');
    expect(look(watch, 11, [a, task(-1, 11)], ok(health([target('a')]))).told).toEqual([]);
    expect(look(watch, 12, [a, b], ok(health([target('a'), target('b')]))).told).toEqual(['stall resolved']);
  });

  test('keeps its groups though their health may not be read', () => {
    const watch = oneWatch();
    expect(look(watch, 0, [a, b], { ...DENIED, optional: true }).record.unchecked).toEqual(['target-health']);
    expect(watch.state.watches[0].target.balancer.groups).toEqual([WEB]);
  });

  test('is unchecked in Express Mode until its revision names a group', () => {
    const watch = oneWatch();
    const express = { targetGroups: [], expressMode: true };
    expect(look(watch, 0, [a, b], ok(health([], [])), express).record.unchecked).toEqual(['target-health']);
    expect(look(watch, 1, [a, b], oneFails, express).record.unchecked).toBeUndefined();
    expect(watch.state.watches[0].target.counts.ready).toBe(1);
  });
});

test('a stall is not resolved by newer tasks whose health check has no result yet', () => {
  const watch = oneWatch();
  const old = [
    { ...task(-2), healthy: true },
    { ...task(-1), healthy: false },
  ];
  const withNewer = (healthy) => {
    const revisions = [
      { id: 'ecs-svc/3', running: 1, createdAt: at(11) },
      { id: 'ecs-svc/2', running: 2, createdAt: at(-5) },
    ];
    const tasks = [...old, { ...task(12), revisionId: 'ecs-svc/3', healthy }];
    return { tasks, service: { primary: revisions[0], revisions } };
  };
  watch.look(0, { tasks: old });
  expect(watch.look(10, { tasks: old }).told).toContain('stall open');
  expect(watch.look(12, withNewer(undefined)).told).toEqual([]);
  expect(watch.look(22, withNewer(undefined)).told).toEqual([]);
  watch.look(23, withNewer(true));
  expect(watch.look(33, withNewer(true)).told).toEqual(['stall resolved']);
});
