/** A worker that logged all the time, and has logged nothing since its new tasks started up. */

import { type AlertDefinition, type Finding, openAlert, type Report } from '../../alerts/alert';
import { MINUTE } from '../../core/time';
import { lasting } from '../../core/words';
import { endOfUnresolved } from '../../service/endings';
import { readLogs } from '../../service/log-commands';
import type { Look } from '../../service/look';
import { countFacts, howItEnded, loggingOf } from '../../service/words';
import { WORK_FAILING, WORK_STOPPED } from '../queue/alerts';
import { STALL } from '../stall/alerts';
import { LOG_ERRORS } from './report';
import type { LogState } from './state';

/** The old revision must have logged in every such stretch of its last hour. */
export const LOGGED_EVERY = 5 * MINUTE;

export const WORK_SILENT: AlertDefinition = {
  kind: WORK_STOPPED.kind,
  about: 'subject',
  verdict: 'unproven',
  goingBack: 'offered',
  silencedBy: [...WORK_FAILING, STALL, LOG_ERRORS],
  remindEvery: 'by-severity',
  ownCauses: { silent: { remedy: 'Read its last lines, to see what it was about to do.', goingBack: 'offered' } },
  sharesKind: true,
  cleared: 'is logging again',
  advice: 'Go back if it hangs. If the new revision is meant to log less, this ends by itself after a day.',
};

export function silenceOf({ isSilent, hasLines }: LogState, look: Look): Finding {
  const { current, clock } = look;
  const open = openAlert(look.state.alerts, WORK_SILENT);
  // A worker that logs only its jobs is rightly silent while none comes.
  const isExplained = Object.values(current?.watch.notes ?? {}).some(
    ({ hasPassed, hadNoWork }) => hasPassed || hadNoWork,
  );
  const holds = !!current?.inWindow && !!isSilent && !hasLines && !isExplained;
  const end =
    open && (hasLines ? { cleared: 'Its tasks have written to their logs.' } : endOfUnresolved('logs', open, look));
  const report = (): Report => ({
    headline: 'has logged nothing since its new tasks started up',
    summary: current
      ? [`${howItEnded(current.watch, clock.now)}. Its tasks run, and nothing else shows them at work.`]
      : [],
    facts: current ? countFacts(current.watch, look) : [],
    cause: 'silent',
    evidence: `The old revision logged in every ${lasting(LOGGED_EVERY)} of its last hour.`,
    quotes: [],
    steps: current ? readLogs(loggingOf(current.watch), { at: current.watch.completedAt }) : [],
  });
  const blames = holds ? [current.watch.id] : [];
  return { alert: WORK_SILENT, severity: 'warning', holds, blames, ...end, report };
}
