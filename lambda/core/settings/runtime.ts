import type { Timing } from './timing';

/** What the stack hands to the handlers, as JSON in their environment. It holds no secret. */
export interface RuntimeSettings {
  readonly timing: Timing;
  /** How long closed watches and their timelines are kept, in milliseconds. Left out, for ever. */
  readonly retention?: number;
}
