import { check } from '../loop/check';
import type { CheckRequest, LoopPayload } from '../loop/payload';
import { instrumented } from '../loop/telemetry';

export function handler(request: CheckRequest): Promise<LoopPayload> {
  return instrumented(() => check(request));
}
