import { SFNClient } from '@aws-sdk/client-sfn';
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { CLIENT_CONFIG } from '../aws/call';
import { ENV } from '../core/names';
import { commonRuntime, deadLetterKeeper, wakeLoop } from '../loop/clients';
import { required } from '../loop/environment';
import { type IngestRuntime, ingest } from '../loop/ingest';
import { instrumented } from '../loop/telemetry';
import { openTable } from '../store/table';

const table = openTable(required(ENV.table), CLIENT_CONFIG);
const stepFunctions = new SFNClient(CLIENT_CONFIG);

const runtime: IngestRuntime = {
  ...commonRuntime(table),
  rollbackRole: process.env[ENV.rollbackRole],
  wake: (subject, version) => wakeLoop(stepFunctions, required(ENV.stateMachine), subject, version),

  keepDeadLetter: deadLetterKeeper(required(ENV.deadLetters)),
};

export function handler({ Records }: SQSEvent): Promise<SQSBatchResponse> {
  return instrumented(async () => {
    const failed = await ingest(runtime, Records);
    return { batchItemFailures: failed.map((itemIdentifier) => ({ itemIdentifier })) };
  });
}
