/** Whether a metric could judge a service, and prove its next deployment. */

import type { Reader } from '../../aws/source';
import { DAY, HOUR } from '../../core/time';
import type { Examined, Probe } from '../signal';
import { COMPLETE_AFTER } from './compare';
import type { Metric } from './metric';

export async function probeMetric(metric: Metric, reader: Reader, examined: Examined): Promise<Probe> {
  const parts = await metric.locate(reader, examined);
  return { ...(await probeParts(metric, parts, reader, examined)), parts: metric.nameOf && parts.map(metric.nameOf) };
}

async function probeParts(
  metric: Metric,
  parts: readonly unknown[],
  reader: Reader,
  examined: Examined,
): Promise<Probe> {
  const now = reader.now();
  const until = now - COMPLETE_AFTER;
  let isIdle = false;
  for (const part of parts) {
    const minutes = await metric.read(reader, part, { from: until - DAY, until }, Infinity);
    const baseline = metric.baselineOf(minutes, { startedAt: until, now });
    const workInASoak = (span: number): number => {
      const recent = minutes.filter(({ at }) => at >= until - span);
      return (baseline ? (metric.workOf?.(recent, baseline) ?? 0) : 0) * (examined.soak / span);
    };
    // The day speaks for a service that is quiet now, and the hour for one that is new.
    const work = Math.max(workInASoak(DAY), workInASoak(HOUR));
    if (!metric.provesBy) return { applies: true };
    if (metric.cannotProve?.(part)) continue;
    if (work >= metric.leastVolume) return { applies: true, measuresWork: true };
    // A little work leaves the proof to other signals. None at all is a measure too.
    isIdle ||= work < 1;
  }
  if (parts.length === 0) return { applies: false };
  const excuses = parts.map((part) => metric.cannotProve?.(part) ?? metric.whyThin?.(part));
  const thin = { why: `Its ${metric.name} is too thin: it takes ${metric.provesBy}.`, step: metric.whenThin };
  return { applies: true, measuresWork: isIdle, obstacle: excuses.every(Boolean) ? { why: excuses[0] } : thin };
}
