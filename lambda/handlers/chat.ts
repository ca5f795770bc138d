import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { chat } from '../loop/chat';
import { instrumented } from '../loop/telemetry';

export function handler(event: SQSEvent): Promise<SQSBatchResponse> {
  return instrumented(() => chat(event));
}
