import type { Duration } from '../../sim/duration';
import { SLACK_HOST } from '../../sim/slack/slack';
import type { Unfinished } from './snapshot';

/** When in the story today's stack is deployed. */
export interface Moment {
  readonly name: string;
  readonly at: Duration;
  /** Waits from `at` until a function whose logical id has `by` in it is amid this call. */
  readonly amid?: { readonly by: string; readonly call: string };
  /** Each function takes its new code at some time within this, so old and new code run side by side. */
  readonly codeLag?: Duration;
  /** What the release must have left unfinished, or the run would prove nothing. */
  readonly leaves: readonly Unfinished[];
}

const WATCHES: readonly Unfinished[] = ['service watch', 'daemon watch', 'cluster watch'];
const ALERTS: readonly Unfinished[] = [...WATCHES, 'open alert'];
const EVERYTHING: readonly Unfinished[] = [...ALERTS, 'outbox item', 'queued chat message', 'held digest'];

export const MOMENTS: readonly Moment[] = [
  { name: 'opening', at: '10m30s', amid: { by: 'Open', call: 'dynamodb:PutItem' }, leaves: ['cluster watch'] },
  { name: 'publishing', at: '15m35s', amid: { by: 'Check', call: 'sns:Publish' }, leaves: ALERTS },
  {
    name: 'posting',
    at: '15m50s',
    amid: { by: 'Chat', call: `${SLACK_HOST}:POST` },
    leaves: [...ALERTS, 'queued chat message'],
  },
  { name: 'backlog', at: '18m', leaves: EVERYTHING },
  { name: 'reading', at: '18m30s', amid: { by: 'Check', call: 'ecs:DescribeServices' }, leaves: EVERYTHING },
  { name: 'mixed-code', at: '19m50s', codeLag: '1m', leaves: EVERYTHING },
  { name: 'sweeping', at: '20m', amid: { by: 'Sweep', call: 'ecs:ListServices' }, leaves: EVERYTHING },
  { name: 'resolving', at: '23m', amid: { by: 'Check', call: 'sqs:SendMessage' }, leaves: ALERTS },
];
