/** What is kept of a metric between two checks. */

import * as z from 'zod/mini';
import { counter, list, maybe, maybeFlag, maybeText, maybeTime } from '../../core/schema';
import { Period } from './measure';
import type { Metric } from './metric';
import { Run } from './runs';

export const MetricState = z.object({
  /** When the deployment started, or an earlier one whose trouble may go on. */
  beforeEndsAt: maybeTime,
  /** Which deployment the parts were found for. For another they are found again, and keep their baselines. */
  locatedFor: maybeText,
  readAt: maybeTime,
  /** Absent when no further read is needed. */
  dueAt: maybeTime,
  denied: maybeFlag,
  badSince: maybeTime,
  suspectedSince: maybeTime,
  /** The index of the part that the record shows. */
  recordedIndex: maybe(counter),
  /** The last few times under an alert, which later baselines leave out. */
  alerted: maybe(list(Period)),
  /** Absent until the first read. Empty for a service with nothing to measure. */
  parts: maybe(list(z.object({ part: z.unknown(), baseline: maybe(z.unknown()) }))),
  /** The newest, and the index of its part. */
  regression: maybe(z.extend(Run, { figures: z.unknown(), index: counter })),
});
export type MetricState = z.infer<typeof MetricState>;

/** `MetricState`, held to the metric's own schemas. */
export function stateSchemaOf({ schemas: { part, baseline, figures } }: Metric): z.ZodMiniType<MetricState> {
  return z.extend(MetricState, {
    parts: maybe(list(z.object({ part, baseline: maybe(baseline) }))),
    regression: maybe(z.extend(Run, { figures, index: counter })),
  });
}
