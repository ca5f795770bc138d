import { DAY } from '../time';
import type { Timing } from './timing';
import { duration, type ValueReader } from './values';

/** What the stack hands to the handlers, as JSON in their environment. It holds no secret. */
export interface RuntimeSettings {
  readonly timing: Timing;
  /** How long closed watches and their timelines are kept, in milliseconds. Left out, for ever. */
  readonly retention?: number;
}

export const RETENTION_READER: ValueReader<number> = duration(DAY, 3650 * DAY, '90d, 26w or P90D');
