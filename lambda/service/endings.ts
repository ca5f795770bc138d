/** How an alert about a service ends while nothing shows that its trouble has. */

import type { Finding, OpenAlert } from '../alerts/alert';
import { known } from '../core/read';
import { lasting } from '../core/words';
import type { Look } from './look';

/** Zero tasks prove nothing, whatever a signal makes of them. */
export const SCALED_TO_ZERO = {
  cleared: 'The desired count is 0, so nothing shows whether the problem is fixed.',
  clearedHeadline: 'was scaled to zero',
};

/** A change that has lasted for `followUpFor` is how the service is now, unless its cause is one of `neverNormal`. */
export function hasBecomeNormal(
  open: OpenAlert | undefined,
  { timing, clock }: Look,
  neverNormal: readonly string[] = [],
): boolean {
  return !!open && !neverNormal.includes(open.cause) && clock.reached(open.openedAt + timing.followUpFor);
}

/** `signal` is the name of the one that raised it. */
export function endOfUnresolved(
  signal: string,
  open: OpenAlert,
  look: Look,
  neverNormal?: readonly string[],
): Partial<Finding> {
  if (look.signalsOff.includes(signal))
    return { cleared: `Judging its ${signal} has been switched off.`, abandoned: true };
  if (known(look.observation.subject)?.desired === 0) return SCALED_TO_ZERO;
  const cleared = `The change has lasted for ${lasting(look.timing.followUpFor)}, so it is taken to be the new normal.`;
  return hasBecomeNormal(open, look, neverNormal) ? { cleared, abandoned: true } : {};
}
