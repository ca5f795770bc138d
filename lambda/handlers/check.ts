import { SFNClient } from '@aws-sdk/client-sfn';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { CLIENT_CONFIG } from '../aws/call';
import { ENV } from '../core/names';
import { subjectKey } from '../core/subject';
import { channelsFor, receivers } from '../loop/channels';
import { check } from '../loop/check';
import { commonRuntime, startLoop, wakeLoop } from '../loop/clients';
import { required, site } from '../loop/environment';
import type { CheckRequest, LoopPayload } from '../loop/payload';
import type { CheckRuntime } from '../loop/runtime';
import { instrumented } from '../loop/telemetry';
import { loopsAwaitingFirstLook } from '../store/live-index';
import { RollbackStore } from '../store/rollbacks';
import { openTable } from '../store/table';

const table = openTable(required(ENV.table), CLIENT_CONFIG);
const stepFunctions = new SFNClient(CLIENT_CONFIG);
const sqs = new SQSClient(CLIENT_CONFIG);

const common = commonRuntime(table);
const runtime: Omit<CheckRuntime, 'startLoop' | 'wake' | 'channelsFor'> = {
  ...common,
  settings: { ...common.settings, receivers },
  rollbacks: new RollbackStore(table),
  awaitingFirstLook: () => loopsAwaitingFirstLook(table),
  async requestRollback(subject) {
    await sqs.send(new SendMessageCommand({ QueueUrl: required(ENV.rollbackQueue), MessageBody: subjectKey(subject) }));
  },
};

export function handler(request: CheckRequest): Promise<LoopPayload> {
  const { stateMachineArn } = request;
  return instrumented(() =>
    check(
      {
        ...runtime,
        startLoop: (subject) => startLoop(stepFunctions, stateMachineArn, subject),
        wake: (subject, version) => wakeLoop(stepFunctions, stateMachineArn, subject, version),
        channelsFor: (subject) => channelsFor(subject, table, site(stateMachineArn)),
      },
      request,
    ),
  );
}
