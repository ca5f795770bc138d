/** Many alerts in one message, grouped by cause and cluster, with every one named. */

import { type AlertMessage, SEVERITIES } from '../../alerts/alert';
import { groupBy } from '../../core/group-by';
import { subjectKey } from '../../core/subject';
import { count } from '../../core/words';
import { badge, plain } from './presentation';

export type DigestEntry = Pick<AlertMessage, 'alertId' | 'kind' | 'severity' | 'state' | 'subject' | 'watchId'> & {
  readonly cause: string;
};

export function entryOf({ alertId, kind, severity, state, subject, watchId, report }: AlertMessage): DigestEntry {
  return { alertId, kind, severity, state, subject, watchId, cause: report.cause };
}

export function digestTitle(entries: readonly DigestEntry[]): string {
  const labels = entries.map(({ state, severity }) => (state === 'resolved' ? state : severity));
  const parts = [...SEVERITIES.toReversed(), 'resolved'].flatMap((label) => {
    const amount = labels.filter((each) => each === label).length;
    return amount > 0 ? [`${amount} ${label}`] : [];
  });
  return `Digest of ${count(entries.length, 'alert')}: ${parts.join(', ')}`;
}

/** The resolutions whose problem is open again by the end of the digest. */
function reopened(entries: readonly DigestEntry[]): Set<DigestEntry> {
  const problemOf = ({ subject, kind }: DigestEntry): string => `${subjectKey(subject)} ${kind}`;
  const lastStates = new Map(entries.map((entry) => [problemOf(entry), entry.state]));
  return new Set(entries.filter((entry) => entry.state === 'resolved' && lastStates.get(problemOf(entry)) === 'open'));
}

function groupLines(entries: readonly DigestEntry[]): string[] {
  const headingOf = (entry: DigestEntry): string =>
    `[${badge(entry)}] ${entry.kind}, cause ${entry.cause}, cluster ${entry.subject.cluster}`;
  return [...groupBy(entries, headingOf)].map(([heading, group]) =>
    plain(`${heading} (${group.length}): ${group.map(({ subject }) => subject.name).join(', ')}`),
  );
}

/** The most severe first and resolutions last. A resolution whose problem has reopened comes first, so that it is not read as current. */
export function digestLines(entries: readonly DigestEntry[]): string[] {
  const rank = ({ state, severity }: DigestEntry): number => (state === 'resolved' ? 1 : -SEVERITIES.indexOf(severity));
  const earlier = reopened(entries);
  const rest = entries.filter((entry) => !earlier.has(entry)).sort((a, b) => rank(a) - rank(b));
  return [...groupLines([...earlier]), ...groupLines(rest)];
}

export const DIGEST_NOTE = 'Too many alerts at once to show singly. Each is in full in the audit table, and on SNS.';
