import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import type { Effect } from '../core/judge';
import { METRIC } from '../core/names';

export const logger = new Logger();
const metrics = new Metrics();

/** No metric has a dimension for its subject: each would be billed as a metric of its own. */
export function measure(
  name: (typeof METRIC)[keyof typeof METRIC],
  value = 1,
  unit: 'Count' | 'Seconds' = 'Count',
): void {
  metrics.addMetric(name, unit, value);
}

export function reportEffects(effects: readonly Effect[]): void {
  for (const effect of effects) {
    if (effect.type === 'message') {
      const { alertId, kind, severity, state, report } = effect.message;
      logger.info('Alert', { alertId, kind, severity, state, cause: report.cause });
      if (state === 'open') measure(METRIC.alertsOpened);
    }
    if (effect.type === 'milestone') {
      const { watchId, outcome, early, unprotectedSeconds } = effect.record;
      logger.info('Watch', { watchId, milestone: effect.milestone, outcome, early });
      if (effect.milestone === 'closed' && unprotectedSeconds)
        measure(METRIC.unprotectedSeconds, unprotectedSeconds, 'Seconds');
    }
  }
}

/** Runs one invocation: its log keys do not reach the next, its metrics are flushed, and an error is logged with them. */
export async function instrumented<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    logger.error('The invocation failed', { error });
    throw error;
  } finally {
    if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
    logger.resetKeys();
  }
}
