/** What is said of new errors: their ids, counts and types, and the command that shows their lines. */

import type { AlertDefinition, AwsCommand, Report } from '../../alerts/alert';
import type { ReadFailure } from '../../core/read';
import type { WatchRecord } from '../../core/record';
import { iso } from '../../core/time';
import { count, listFacts, moment, some } from '../../core/words';
import type { Look } from '../../service/look';
import { countFacts, howItEnded } from '../../service/words';
import { WORK_FAILING } from '../queue/alerts';
import type { Obstacle, SignalSummary } from '../signal';
import type { Kind, NewError } from './kinds';
import type { Readable } from './streams';

export const LOG_ERRORS: AlertDefinition = {
  kind: 'log-errors',
  about: 'subject',
  verdict: 'unproven',
  goingBack: 'offered',
  silencedBy: WORK_FAILING,
  remindEvery: 'by-severity',
  ownCauses: {
    'new-error': { remedy: 'Read the lines of the first of them.', goingBack: 'offered' },
  },
  cleared: 'has stopped logging its new errors',
  advice:
    'Go back if the error means that work is lost. If it is harmless, add its id to the tag watchdog:ignoreErrors.',
};

/** The errors of AWS that trying again does not mend. */
export const REFUSED = /^(?:AccessDenied|Validation|InvalidParameter|InvalidOperation|ResourceNotFound)/;

const MOST_SHOWN = 3;
/** Stack frames are not searched for, and follow the line that names their exception within this time. */
const FRAMES_WITHIN = 50;

type Shown = Pick<Kind, 'id' | 'type' | 'count' | 'sample'>;

function showLines({ type, sample: { group, stream, from, until } }: Shown): AwsCommand {
  return [
    'logs',
    'filter-log-events',
    ...['--log-group-name', group, '--log-stream-names', stream],
    ...['--start-time', `${from}`, '--end-time', `${until + (type ? FRAMES_WITHIN : 0)}`],
    ...['--query', 'events[].[message]', '--output', 'text'],
  ];
}

/** The commonest, for this alert and for those that speak for it. */
export function evidenceOf(kinds: readonly Kind[], most: number): Pick<Report, 'facts' | 'steps'> {
  const shown = kinds.slice(0, most);
  const lines = shown.map(
    ({ id, type, count: times, firstAt }) =>
      `${id}  ${type ? `${type}  ` : ''}${count(times, 'time')} since ${moment(firstAt)}`,
  );
  return {
    facts: listFacts('New error', lines, kinds.length),
    steps: shown.map((kind) => ({
      text: `Read the first lines of the new error ${kind.id}:`,
      commands: [showLines(kind)],
    })),
  };
}

export function logReport(kinds: readonly Kind[], look: Look): Report {
  const { current, clock } = look;
  const { facts, steps } = evidenceOf(kinds, MOST_SHOWN);
  const what = kinds.length > 1 ? `${kinds.length} new errors` : `a new ${kinds[0]?.type ?? 'error'}`;
  return {
    headline: `logs ${what} since its deployment`,
    summary: current ? [`${howItEnded(current.watch, clock.now)}, and ECS will no longer roll it back.`] : [],
    facts: [...facts, ...(current ? countFacts(current.watch, look) : [])],
    cause: 'new-error',
    evidence: 'The service did not log this before the deployment. Log lines can hold secrets, so none is quoted.',
    quotes: [],
    steps,
  };
}

export function toRecord({ id, type, count, firstAt, lastAt, sample }: Kind): NewError {
  return { id, type, count, firstAt: iso(firstAt), lastAt: iso(lastAt), sample };
}

export function summarize({ newErrors, unchecked }: WatchRecord): SignalSummary | undefined {
  const label = 'Logs';
  const caveat = unchecked?.includes('logs') ? 'Unchecked: they could not all be read.' : undefined;
  if (!newErrors?.length) {
    const text = caveat ?? (newErrors && 'No new error.');
    return text ? { label, text } : undefined;
  }
  const rows = newErrors.map(({ id, type = '-', count, firstAt }) => [
    id,
    type,
    `${count}`,
    moment(Date.parse(firstAt)),
  ]);
  const text = `${count(newErrors.length, 'new error')}.`;
  return {
    label,
    text: caveat ? `${text} ${caveat}` : text,
    warning: `It logs ${count(newErrors.length, 'error')} that it did not log before.`,
    table: { headings: ['type', 'count', 'first'], rows },
    commands: newErrors.slice(0, MOST_SHOWN).map(showLines),
  };
}

/** Why a log group could not be read, for `doctor`. */
export function obstacleIn({ reason, error }: ReadFailure, places: readonly Readable[]): Obstacle {
  const its = `Its log group ${some([...new Set(places.map(({ group }) => group))], 3)}`;
  if (/KMS/i.test(error)) return { why: `${its} is encrypted.`, step: "Let the watchdog use the group's key." };
  if (reason === 'denied') return { why: `${its} is denied.`, step: 'Allow logs:FilterLogEvents on it.' };
  if (/NotFound/.test(error)) return { why: `${its} does not exist.`, step: 'Create it.' };
  if (/log class/i.test(error))
    return { why: `${its} is of the Infrequent Access class.`, step: 'Log to a group of the Standard class.' };
  return { why: `${its} could not be read.`, step: 'Run doctor again.' };
}
