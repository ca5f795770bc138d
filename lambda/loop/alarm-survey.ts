/**
 * A service follows its alarms from its first look. When thousands of deployments end together, that look can be an hour
 * away, and until then an alarm's event would reach no service. So while looks wait in line, checks take turns to read the
 * alarm names of the waiting services, ten to a call.
 */

import { chunk, Reader } from '../aws/reader';
import { describeServices, nameOfService, toService } from '../aws/services';
import { groupBy } from '../core/group-by';
import type { Subject } from '../core/subject';
import { iso, SECOND } from '../core/time';
import { forEachOfMany, noteAndWake } from './note';
import type { CheckRuntime } from './runtime';

/** One check's turn. It ends before the loop's closest cadence, and before another check may begin. */
export const SURVEYS_FOR = 25 * SECOND;
/** The index of waiting loops can lag by this much, so the next turn goes over the newest again. */
const INDEX_LAG = 10 * SECOND;
const SERVICES_A_STEP = 200;
/** A sweep and a full line make 13 calls a second, and ECS refills 20. */
const CALLS_A_SECOND = 6;

/** Goes on from where the last turn stopped, in the order in which the services began to wait. */
export async function surveyAlarms(runtime: CheckRuntime, deadline: number): Promise<void> {
  const { port, alarms } = runtime;
  const surveyedUpTo = await alarms.beginSurvey();
  if (surveyedUpTo === undefined) return;
  const stopsAt = port.now() + SURVEYS_FOR;
  const settledUpTo = iso(port.now() - INDEX_LAG);
  const waiting = (await runtime.awaitingFirstLook()).filter(
    ({ subject, position }) => subject.type === 'service' && position > surveyedUpTo,
  );
  const reader = new Reader(port, { deadline, callsASecond: CALLS_A_SECOND });
  for (const step of chunk(waiting, SERVICES_A_STEP)) {
    for (const [cluster, own] of groupBy(step, ({ subject }) => subject.cluster))
      await followAlarmsOf(
        runtime,
        reader,
        cluster,
        own.map(({ subject }) => subject.name),
      );
    const settled = step.findLast(({ position }) => position < settledUpTo);
    if (settled) await alarms.noteSurveyed(settled.position);
    if (port.now() >= stopsAt) return;
  }
}

async function followAlarmsOf(
  runtime: CheckRuntime,
  reader: Reader,
  cluster: string,
  names: readonly string[],
): Promise<void> {
  const pairs = (await describeServices(reader, cluster, names)).flatMap((service) => {
    const subject: Subject = { type: 'service', cluster, name: nameOfService(service) };
    const { alarmNames, addedAlarms = [] } = toService(service);
    return [...new Set([...alarmNames, ...addedAlarms])].map((alarm) => ({ alarm, subject }));
  });
  await forEachOfMany(
    groupBy(pairs, ({ alarm }) => alarm),
    async ([alarm, followers]) => {
      const subjects = followers.map(({ subject }) => subject);
      const firing = await runtime.alarms.follow(alarm, subjects);
      if (firing)
        await forEachOfMany(subjects, (subject) => noteAndWake(runtime, subject, [{ type: 'alarm-fired', firing }]));
    },
  );
}
