import { Duration } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { type IQueue, Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { ENV } from '../lambda/core/names';
import type { Fault } from './alarms';
import { Handler } from './handler';
import { PERIOD } from './metrics';
import { allow, allowKeepingState } from './permissions';

const INGEST_TIMEOUT_SECONDS = 60;
/** In seconds. */
const LATE_AFTER = 300;

interface IngestProps {
  readonly table: ITable;
  readonly stateMachine: IStateMachine;
  readonly deadLetters: IQueue;
  readonly environment: Readonly<Record<string, string>>;
}

export interface Ingest {
  readonly handler: Handler;
  readonly queue: IQueue;
  readonly faults: readonly Fault[];
}

/** The queue for events that can come in floods, and the function that notes them in their subjects' inboxes. */
export function createIngest(scope: Construct, props: IngestProps): Ingest {
  const { table, stateMachine, deadLetters, environment } = props;
  // It has no dead-letter queue: a task's event can hold secrets, and looks find what an expired event would have told.
  const queue = new Queue(scope, 'InboxQueue', {
    retentionPeriod: Duration.days(1),
    visibilityTimeout: Duration.seconds(INGEST_TIMEOUT_SECONDS + 15),
    // EventBridge cannot write to a queue that the AWS managed KMS key encrypts.
    encryption: QueueEncryption.SQS_MANAGED,
    enforceSSL: true,
  });
  const handler = new Handler(scope, 'Ingest', {
    bundle: 'ingest',
    description: "Notes events in their subjects' inboxes, and wakes the loops that they concern.",
    timeout: Duration.seconds(INGEST_TIMEOUT_SECONDS),
    environment: { ...environment, [ENV.stateMachine]: stateMachine.stateMachineArn },
  });
  // No batching window: on a quiet queue, Lambda can hold an event for 20 seconds however short the window is.
  handler.function.addEventSourceMapping('Queue', {
    eventSourceArn: queue.queueArn,
    batchSize: 10,
    // A flood must leave room for the checks in an account that runs ten functions at a time.
    maxConcurrency: 4,
    reportBatchItemFailures: true,
  });

  allow(handler, ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'], [queue.queueArn]);
  allow(handler, ['sqs:SendMessage'], [deadLetters.queueArn]);
  allowKeepingState(handler, table);
  allow(handler, ['dynamodb:UpdateItem'], [table.tableArn]);

  allow(handler, ['states:StartExecution'], [stateMachine.stateMachineArn]);

  const late: Fault = {
    name: 'inbox-late',
    means: 'Events have waited over 5 minutes for Ingest, so alerts come only with the next routine look.',
    metric: queue.metricApproximateAgeOfOldestMessage({ period: PERIOD }),
    threshold: LATE_AFTER,
  };
  return { handler, queue, faults: [late] };
}

/** Keeps events that were malformed, or that could not be delivered, for as long as SQS allows. */
export function createDeadLetterQueue(scope: Construct): Queue {
  return new Queue(scope, 'DeadLetters', {
    retentionPeriod: Duration.days(14),
    // EventBridge cannot write to a queue that the AWS managed KMS key encrypts.
    encryption: QueueEncryption.SQS_MANAGED,
    enforceSSL: true,
  });
}
