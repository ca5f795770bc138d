import { SNSClient } from '@aws-sdk/client-sns';
import { AuditChannel } from '../aws/audit-channel';
import { CLIENT_CONFIG } from '../aws/client-config';
import type { Table } from '../aws/table';
import { ENV } from '../core/names';
import type { Channel } from '../core/outbox';
import type { Subject } from '../core/subject';
import { snsChannel } from '../notify/sns-channel';
import { required, runtimeSettings, site } from './environment';

const settings = runtimeSettings();
const outward: readonly Channel[] = [snsChannel(new SNSClient(CLIENT_CONFIG), required(ENV.topic), site())];

/** Everywhere that a subject's effects go in this stack. */
export function channelsFor(subject: Subject, table: Table): Channel[] {
  return [...outward, new AuditChannel(table, subject, settings.retention)];
}
