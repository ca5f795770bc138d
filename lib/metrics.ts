import { Duration, Stack } from 'aws-cdk-lib';
import { Metric } from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import { METRIC, SWEEP_EVERY_MINUTES } from '../lambda/core/names';

const NAMESPACE = 'EcsWatchdog';

export const PERIOD = Duration.minutes(SWEEP_EVERY_MINUTES);

/**
 * Powertools gives every metric the dimension `service`. It holds the stack's name, so that the sweep of one stack cannot
 * hide that another's has stopped.
 */
export function telemetryEnvironment(scope: Construct): Record<string, string> {
  return { POWERTOOLS_SERVICE_NAME: Stack.of(scope).stackName, POWERTOOLS_METRICS_NAMESPACE: NAMESPACE };
}

/** A metric that the handlers write to their logs. */
export function ownMetric(scope: Construct, name: keyof typeof METRIC, statistic = 'Sum'): Metric {
  return new Metric({
    namespace: NAMESPACE,
    metricName: METRIC[name],
    dimensionsMap: { service: Stack.of(scope).stackName },
    statistic,
    period: PERIOD,
  });
}
