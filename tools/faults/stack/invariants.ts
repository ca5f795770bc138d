/** What must be true once the faults have ended. Each invariant gives a sentence for each breach. */

import { millis } from '../../../sim/duration';
import { DELIVERY_INVARIANTS } from './delivery-invariants';
import { type Heard, heardOn } from './heard';
import { HANGING_CLUSTER } from './store-faults';
import { type FaultStory, SETTINGS } from './stories';
import type { Trial } from './trial';

type Invariant = (trial: Trial) => string[];

const unique = <T>(values: readonly T[]): T[] => [...new Set(values)];
const unless = (holds: boolean, breach: string): string[] => (holds ? [] : [breach]);

/** Applies a rule to what one channel has said of one subject. */
function inEachChannel(rule: (heard: Heard[], story: FaultStory, trial: Trial) => string[]): Invariant {
  return (trial) =>
    Object.entries(heardOn(trial)).flatMap(([channel, all]) =>
      trial.plan.stories.flatMap(({ story, subject }) =>
        rule(
          all.filter((heard) => heard.subject === subject),
          story,
          trial,
        ).map((breach) => `${subject} (${story.name}), ${channel}: ${breach}`),
      ),
    );
}

/** The last word on each alert that has not been resolved. */
function standing(heard: readonly Heard[]): Heard[] {
  return [...new Map(heard.map((each) => [each.alertId, each])).values()].filter(({ resolved }) => !resolved);
}

const oneRightWatchEach: Invariant = ({ plan, watches }) =>
  plan.stories.flatMap(({ story, subject }) => {
    const wanted = story.watches.map(({ result = 'succeeded', outcome }) => `${result} ${outcome}`).join(', ');
    const found = watches
      .filter((watch) => watch.subject === subject)
      .map(({ result = 'succeeded', outcome = 'open' }) => `${result} ${outcome}`)
      .join(', ');
    return unless(found === wanted, `${subject} (${story.name}): the watches are [${found}], not [${wanted}]`);
  });

/** ECS keeps no time for a task set's becoming `PRIMARY`, so its watch starts whenever that is first seen. */
const isTimeOf = (lateness: number, ofTaskSet: boolean): boolean =>
  ofTaskSet ? lateness >= 0 : Math.abs(lateness) <= millis('2m');

const watchesNameTheirDeployments: Invariant = ({ watches, endings }) =>
  endings.flatMap(({ deploymentId, at, ofTaskSet }) =>
    unless(
      watches.some(
        (watch) =>
          watch.deploymentId === deploymentId && isTimeOf(Date.parse(String(watch.completedAt)) - at, ofTaskSet),
      ),
      `no watch is of ${deploymentId}, ended at ${new Date(at).toISOString()}`,
    ),
  );

const milestonesArePublished: Invariant = ({ watches, busEvents }) =>
  watches.flatMap(({ watchId, subject, outcome }) =>
    ['Watch Opened', ...(outcome ? ['Watch Closed'] : [])].flatMap((type) => {
      const events = busEvents.filter((event) => event['detail-type'] === type && event.detail.watchId === watchId);
      const { length } = unique(events.map(({ detail }) => detail.eventId));
      return unless(length === 1, `${subject}: ${length} different "${type}" events`);
    }),
  );

const problemsAreDelivered = inEachChannel((heard, { stands = [] }) =>
  stands.flatMap((kind) =>
    unless(
      standing(heard).some((each) => each.kind === kind),
      `${kind} holds, and is not open`,
    ),
  ),
);

const pastProblemsAreResolved = inEachChannel((heard, { stands = [], notices = [] }) =>
  standing(heard).flatMap(({ kind }) => unless([...stands, ...notices].includes(kind), `${kind} was never resolved`)),
);

/** Whether a read of ECS or CloudWatch has failed, and another at least `blindAfter` later. */
function wasLongUnreadable({ calls }: Trial): boolean {
  const failed = calls.filter(({ service, error }) => error && ['ecs', 'cloudwatch'].includes(service));
  // A call that gets no answer is tried for some time before it counts as failed.
  return (failed.at(-1)?.at ?? 0) - (failed[0]?.at ?? 0) >= millis(SETTINGS['watchdog:blindAfter']) - millis('1m');
}

const noFalseAlert = inEachChannel((heard, { stands = [], passes = [], notices = [] }, trial) => {
  const right = [...stands, ...passes, ...notices, ...(wasLongUnreadable(trial) ? ['blind'] : [])];
  return unique(heard.map(({ kind }) => kind)).flatMap((kind) => unless(right.includes(kind), `a false ${kind}`));
});

/** No story has the same problem twice, so a second id is a duplicate that a reader cannot tell for one. */
const duplicatesKeepTheirId = inEachChannel((heard) =>
  unique(heard.map(({ kind }) => kind)).flatMap((kind) => {
    const { length } = unique(heard.filter((each) => each.kind === kind).map(({ alertId }) => alertId));
    return unless(length === 1 || kind === 'blind', `${kind} came under ${length} ids`);
  }),
);

const resolutionsFollowOpenings = inEachChannel((heard) =>
  heard.flatMap((each) =>
    unless(
      !each.resolved || heard.find(({ alertId }) => alertId === each.alertId)?.resolved === false,
      `${each.kind} was resolved before it was opened`,
    ),
  ),
);

/** Notices apart, which are below chat's default severity. */
const channelsAndTimelineAgree: Invariant = (trial) => {
  const recorded = trial.timeline.filter(({ entry, severity }) => entry === 'alert' && severity !== 'info');
  const known = new Set(trial.timeline.map(({ alertId }) => alertId));
  return Object.entries(heardOn(trial)).flatMap(([channel, heard]) => [
    ...recorded.flatMap(({ alertId, state }) =>
      unless(
        heard.some((each) => each.alertId === alertId && each.resolved === (state === 'resolved')),
        `${channel} never got ${alertId} ${state}`,
      ),
    ),
    ...heard.flatMap(({ alertId }) => unless(known.has(alertId), `${channel} got ${alertId}, which is on no timeline`)),
  ]);
};

const onlyOpenWatchesHaveLoops: Invariant = ({ watches, table, executions }) => {
  const watched = unique(watches.filter(({ outcome }) => !outcome).map(({ pk }) => pk)).sort();
  const loops = table.flatMap(({ live, pk }) => (live === 'loop' ? [String(pk)] : [])).sort();
  // Its deployments never end, so they are followed with no watch.
  const owned = loops.filter((pk) => !pk.startsWith(`service#${HANGING_CLUSTER}/`));
  const running = executions.filter(({ status }) => status === 'RUNNING').length - (loops.length - owned.length);
  return [
    ...unless(
      String(owned) === String(watched),
      `the table has loops for [${owned}] and open watches for [${watched}]`,
    ),
    ...unless(running === watched.length, `${running} executions run for ${watched.length} subjects with open watches`),
  ];
};

/** An event that Open could not take for a quarter of an hour is rightly kept as a dead letter. An alert is not. */
const noAlertIsLeftOnAQueue: Invariant = ({ queued }) =>
  queued.flatMap(({ queue, groupId }) => unless(groupId === undefined, `a message for ${groupId} is left on ${queue}`));

const INVARIANTS: readonly Invariant[] = [
  oneRightWatchEach,
  watchesNameTheirDeployments,
  milestonesArePublished,
  problemsAreDelivered,
  pastProblemsAreResolved,
  noFalseAlert,
  duplicatesKeepTheirId,
  resolutionsFollowOpenings,
  channelsAndTimelineAgree,
  onlyOpenWatchesHaveLoops,
  noAlertIsLeftOnAQueue,
  ...DELIVERY_INVARIANTS,
];

export function breaches(trial: Trial): string[] {
  return unique(INVARIANTS.flatMap((invariant) => invariant(trial)));
}
