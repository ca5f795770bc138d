/** The `rollback` alert: what was done, or would have been, or why not. */

import type { Finding, Report, Step } from '../alerts/alert';
import { ROLLBACK_ALERT } from '../alerts/kinds';
import { opening } from '../alerts/lifecycle';
import { alertEffects, type Effect } from '../core/effects';
import { PRODUCT } from '../core/names';
import { isSubjectMuted, type Policy } from '../core/policy';
import { type Subject, spell } from '../core/subject';
import { Clock } from '../core/time';
import { moment, shortName } from '../core/words';
import { howToUnpin, PINS_SHIP_NOTHING, removeCopy } from './pinned-copy';
import type { Destination, RollbackOutcome, RollbackRequest } from './request';

const UNDONE_BY_NEXT_UPDATE =
  'The next stack update or terraform apply brings the bad revision back, unless its source is fixed first.';

function named({ taskDefinition, isCopy }: Destination): string {
  return `${isCopy ? 'a copy of ' : ''}${shortName(taskDefinition)}`;
}

function pinWarning({ taskDefinition, isPinned }: Destination): string[] {
  return isPinned ? [PINS_SHIP_NOTHING, howToUnpin(taskDefinition)] : [];
}

function wording({ mode }: RollbackRequest, outcome: RollbackOutcome): Pick<Report, 'headline' | 'summary'> {
  switch (outcome.type) {
    case 'sent':
      return {
        headline: `is being rolled back to ${named(outcome.to)}`,
        summary: [
          `The watchdog has deployed ${shortName(outcome.deployed)}, and watches that deployment like any other.`,
          UNDONE_BY_NEXT_UPDATE,
          ...pinWarning(outcome.to),
        ],
      };
    case 'rehearsed':
      return {
        headline: `would have been rolled back to ${named(outcome.to)}`,
        summary: ['The setting rollback is dry-run, so nothing was changed.', ...pinWarning(outcome.to)],
      };
    case 'declined':
      return {
        headline: mode === 'on' ? 'was not rolled back' : 'would not have been rolled back',
        summary: [outcome.why, 'The service was not changed.'],
      };
    case 'failed':
      return { headline: 'could not be rolled back', summary: [outcome.why, 'The service was not changed.'] };
    case 'unknown':
      return {
        headline: 'may or may not have been rolled back',
        summary: [outcome.why, 'The watchdog will not try again.'],
      };
  }
}

function mayHaveChangedService({ type }: RollbackOutcome): boolean {
  return type === 'sent' || type === 'unknown';
}

function copyLeftBy(outcome: RollbackOutcome): string | undefined {
  return 'why' in outcome ? outcome.registered : undefined;
}

function report(subject: Subject, request: RollbackRequest, outcome: RollbackOutcome): Report {
  const { kind, cause, alertAt, taskDefinition, revisionId, wayBack, passedOver } = request;
  const alsoDiffers = 'to' in outcome ? outcome.to.alsoDiffers : [];
  const leftCopy = copyLeftBy(outcome);
  const describe = ['ecs', 'describe-services', '--cluster', subject.cluster, '--services', subject.name] as const;
  const steps: Step[] = [
    { text: 'See what the service runs now:', commands: [[...describe, '--query', 'services[0].deployments']] },
  ];

  if (wayBack && !mayHaveChangedService(outcome)) {
    const text = `If it still runs the failing revision, go back where ${PRODUCT} is installed:`;
    steps.push({ text, commands: [], ownCommand: ['rollback', spell(subject), '--to', wayBack] });
  }
  if (leftCopy) steps.push(removeCopy(leftCopy));
  return {
    ...wording(request, outcome),
    facts: [
      { label: 'Alert', text: `${kind}, opened at ${moment(alertAt)}` },
      { label: 'Failing', text: shortName(taskDefinition ?? revisionId) },
      ...(passedOver ? [{ label: 'Passed over', text: passedOver.join(' ') }] : []),
      ...(alsoDiffers.length > 0 ? [{ label: 'Not restored', text: alsoDiffers.join(', ') }] : []),
    ],
    cause,
    evidence: `The ${kind} alert has the evidence.`,
    quotes: [],
    steps,
  };
}

export function noticeEffects(
  subject: Subject,
  request: RollbackRequest,
  outcome: RollbackOutcome,
  policy: Policy,
  now: number,
): Effect[] {
  const clock = new Clock(now);
  const hasFailed = request.mode === 'on' && (outcome.type === 'failed' || outcome.type === 'unknown');
  const finding: Finding = {
    alert: ROLLBACK_ALERT,
    watch: request.watch,
    blames: [],
    severity: hasFailed ? 'critical' : 'warning',
    notice: true,
    holds: true,
    report: () => report(subject, request, outcome),
  };
  // Whoever mutes a service just after its page must still learn that the watchdog has changed it, or left a copy.
  const muted = isSubjectMuted(policy, clock) && !mayHaveChangedService(outcome) && !copyLeftBy(outcome);
  return alertEffects(opening(finding, { subject, clock, policy, muted }).change);
}
