import { Duration } from 'aws-cdk-lib';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';

/** Keeps events that were malformed, or that could not be delivered, for as long as SQS allows. */
export function createDeadLetterQueue(scope: Construct): Queue {
  return new Queue(scope, 'DeadLetters', {
    retentionPeriod: Duration.days(14),
    // EventBridge cannot write to a queue that the AWS managed KMS key encrypts.
    encryption: QueueEncryption.SQS_MANAGED,
    enforceSSL: true,
  });
}
