/** What the watchdog says of its deliveries must match what the receivers got. Each gives a sentence for each breach. */

import type { Json } from '../../../sim/engine';
import type { Incident } from '../../../sim/pagerduty/pagerduty';
import type { Playback } from '../../../sim/world';
import { type Heard, heardOn } from './heard';

const missing = (wanted: readonly string[], found: readonly string[]): string[] =>
  wanted.filter((each) => !found.includes(each));

/** A check that dies in the middle of a drain repeats both a message and its line, so repeats are not compared. */
export function logAndMetricsAgree({ logs, published, busEvents }: Playback): string[] {
  const lines: Json[] = logs.flatMap(({ text }) => (text.startsWith('{') ? JSON.parse(text) : []));
  const alerts = lines.filter(({ message }) => message === 'Alert');
  const milestones = {
    'Watch Opened': 'opened',
    'Target Reached': 'target-reached',
    'Verdict Changed': 'verdict-changed',
    'Watch Closed': 'closed',
  };
  const logged = [
    ...alerts.map(({ alertId, state }) => `${alertId} ${state}`),
    ...lines.flatMap(({ message, watchId, milestone }) => (message === 'Watch' ? `${watchId} ${milestone}` : [])),
  ];
  const sent = [
    ...published.flatMap(({ attributes: { kind, alertId, state } }) =>
      kind === 'delivery-failed' ? [] : `${alertId} ${state}`,
    ),
    ...Object.entries(milestones).flatMap(([type, milestone]) =>
      busEvents.flatMap((event) => (event['detail-type'] === type ? `${event.detail.watchId} ${milestone}` : [])),
    ),
  ];
  const opened = alerts.filter(({ state }) => state === 'open').length;
  const counted = lines.reduce((sum, { AlertsOpened = 0 }) => sum + Number(AlertsOpened), 0);
  return [
    ...missing(sent, logged).map((each) => `${each} was sent, and is not in the log`),
    ...missing(logged, sent).map((each) => `${each} is in the log, and was not sent`),
    ...(counted === opened ? [] : [`AlertsOpened counts ${counted}, and the log has ${opened}`]),
  ];
}

export function deliveredOnlyIfTaken(playback: Playback): string[] {
  const { SNS, EventBridge, Slack, Teams } = heardOn(playback);
  return Object.entries({ sns: SNS, events: EventBridge, slack: Slack, teams: Teams }).flatMap(([name, heard]) =>
    playback.timeline.flatMap(({ channel, delivered, alertId, state, at }) => {
      const isTaken = (): boolean =>
        heard.some(
          (each) =>
            each.alertId === alertId && each.resolved === (state === 'resolved') && each.at <= Date.parse(String(at)),
        );
      return channel === name && delivered && !isTaken()
        ? `the timeline has ${alertId} ${state} as delivered to ${name}, which had not taken it`
        : [];
    }),
  );
}

function noCardIsDropped({ teamsFailedRuns }: Playback): string[] {
  return teamsFailedRuns.map(({ reason }) => `Teams took a card and did not post it: ${reason}`);
}

function everyoneToldHearsTheEnd(playback: Playback): string[] {
  return Object.entries(heardOn(playback)).flatMap(([channel, heard]) => {
    const ends = heard.filter(({ resolved }) => resolved);
    const ended = heard.filter(({ alertId, resolved }) => !resolved && ends.some((end) => end.alertId === alertId));
    const labelOf = ({ to, alertId }: Heard): string => `${to} of ${alertId}`;
    return missing(ended.map(labelOf), ends.map(labelOf)).map((each) => `${channel} told ${each}, and not of its end`);
  });
}

function alertIdOf({ triggers: [first] }: Incident): unknown {
  return (first?.payload.custom_details as Json | undefined)?.alertId;
}

function alertEntries({ timeline }: Playback): Json[] {
  return timeline.filter(({ entry }) => entry === 'alert');
}

/** When the watchdog found the incident's alert to be over. Never, while it stands. */
function alertEndOf(incident: Incident, playback: Playback): number {
  const end = alertEntries(playback).find(
    ({ alertId, state }) => alertId === alertIdOf(incident) && state === 'resolved',
  );
  return end ? Date.parse(String(end.at)) : Number.POSITIVE_INFINITY;
}

/** The fault runs page from `warning` up. */
function everyAlertPages(playback: Playback): string[] {
  return alertEntries(playback).flatMap(({ alertId, severity }) => {
    const isPaged = playback.incidents.some(
      (incident) => alertIdOf(incident) === alertId && (severity !== 'critical' || incident.urgency === 'high'),
    );
    return severity === 'info' || isPaged ? [] : `PagerDuty has no incident for ${alertId} at ${severity}`;
  });
}

function noIncidentIsLeftOpen(playback: Playback): string[] {
  return playback.incidents
    .filter((incident) => incident.resolvedAt === undefined && Number.isFinite(alertEndOf(incident, playback)))
    .map((incident) => `${incident.service}'s incident for ${alertIdOf(incident)} is left open`);
}

/** A warning's incident may end sooner, once an urgent one has taken its place. */
function noIncidentIsResolvedEarly(playback: Playback): string[] {
  return playback.incidents.flatMap((incident) => {
    const { resolvedAt, service, urgency } = incident;
    if (resolvedAt === undefined || resolvedAt >= alertEndOf(incident, playback)) return [];
    const takesOver = (other: Incident): boolean =>
      alertIdOf(other) === alertIdOf(incident) &&
      other.service === service &&
      other.urgency === 'high' &&
      other.openedAt <= resolvedAt;
    const isReplaced = urgency === 'low' && playback.incidents.some(takesOver);
    return isReplaced ? [] : `${service}'s incident for ${alertIdOf(incident)} was resolved while the alert stood`;
  });
}

export const DELIVERY_INVARIANTS: readonly ((playback: Playback) => string[])[] = [
  logAndMetricsAgree,
  deliveredOnlyIfTaken,
  everyoneToldHearsTheEnd,
  noCardIsDropped,
  everyAlertPages,
  noIncidentIsLeftOpen,
  noIncidentIsResolvedEarly,
];
