/** The stores, the state machine and the dead-letter queue, as the handlers use them. */

import { createHash } from 'node:crypto';
import { type SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { awsPort } from '../aws/aws-port';
import { CLIENT_CONFIG } from '../aws/call';
import { METRIC } from '../core/names';
import { type Subject, subjectKey } from '../core/subject';
import { MINUTE } from '../core/time';
import { clip } from '../core/words';
import { AlarmFollowers } from '../store/alarm-followers';
import { RecordStore } from '../store/audit';
import { InboxStore } from '../store/inbox';
import { OwnItems } from '../store/own-items';
import { Pacer } from '../store/pacer';
import { StateStore } from '../store/state';
import type { Table } from '../store/table';
import { arnPrefix, runtimeSettings } from './environment';
import type { Runtime } from './runtime';
import { logger, measure } from './telemetry';

type Common = 'settings' | 'port' | 'arnPrefix' | 'states' | 'inboxes' | 'alarms' | 'pacer' | 'records';

/** The part of the runtime that is the same in every handler. Each handler's IAM role limits what it can use. */
export function commonRuntime(table: Table): Pick<Runtime, Common> {
  return {
    settings: runtimeSettings(),
    port: awsPort(),
    arnPrefix: arnPrefix(),
    states: new StateStore(table, (error) => {
      logger.error('A damaged state item was kept aside and rebuilt', { error });
      measure(METRIC.damagedItems);
    }),
    inboxes: new InboxStore(table),
    alarms: new AlarmFollowers(table),
    pacer: new Pacer(table),
    records: new RecordStore(table),
  };
}

export function ownItems(table: Table): OwnItems {
  return new OwnItems(table, (error) => logger.error('A damaged item counts as absent', { error }));
}

/** Starts a loop for the subject, which displaces any that it has. An extra start is harmless. */
export async function startLoop(client: SFNClient, stateMachineArn: string, subject: Subject): Promise<void> {
  const input = JSON.stringify({ subject: subjectKey(subject) });
  await client.send(new StartExecutionCommand({ stateMachineArn, input }));
}

/**
 * Step Functions starts one execution for each name, so a flood of events wakes a subject once for each version of its
 * state. The minute is in the name too, in case that execution dies before it has changed the state.
 */
export async function wakeLoop(
  client: SFNClient,
  stateMachineArn: string,
  subject: Subject,
  version: number,
): Promise<void> {
  const key = subjectKey(subject);
  const name = `wake-${createHash('sha256').update(key).digest('hex').slice(0, 24)}-${version}-${Math.floor(Date.now() / MINUTE)}`;
  const input = JSON.stringify({ subject: key, woken: true });
  await client.send(new StartExecutionCommand({ stateMachineArn, name, input })).catch((error: Error) => {
    if (error.name !== 'ExecutionAlreadyExists') throw error;
  });
}

/** The body is the input as it came, so that it can be started again as it is. */
export function deadLetterKeeper(queueUrl: string): Runtime['keepDeadLetter'] {
  const client = new SQSClient(CLIENT_CONFIG);
  return async (input, reason) => {
    const StringValue = clip(reason.replace(/[^\x20-\x7e]/g, '?'), 1000);
    await client.send(
      new SendMessageCommand({
        QueueUrl: queueUrl,
        MessageBody: JSON.stringify(input ?? null),
        MessageAttributes: { reason: { DataType: 'String', StringValue } },
      }),
    );
  };
}
