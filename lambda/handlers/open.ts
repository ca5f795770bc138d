import { open } from '../loop/open';
import type { LoopPayload, OpenRequest } from '../loop/payload';
import { instrumented } from '../loop/telemetry';

export function handler(request: OpenRequest): Promise<LoopPayload> {
  return instrumented(() => open(request));
}
