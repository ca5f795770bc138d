import { CLIENT_CONFIG } from '../aws/call';
import { ENV } from '../core/names';
import { commonRuntime, deadLetterKeeper } from '../loop/clients';
import { required } from '../loop/environment';
import { type OpenRuntime, open } from '../loop/open';
import type { LoopPayload, OpenRequest } from '../loop/payload';
import { instrumented } from '../loop/telemetry';
import { AuditChannel } from '../store/audit';
import { openTable } from '../store/table';

const table = openTable(required(ENV.table), CLIENT_CONFIG);
const common = commonRuntime(table);
const { retention } = common.settings;
const runtime: OpenRuntime = {
  ...common,
  addToTimeline: (subject, entry, id) => new AuditChannel(table, subject, retention).addEntry(entry, id),
  keepDeadLetter: deadLetterKeeper(required(ENV.deadLetters)),
};

export function handler(request: OpenRequest): Promise<LoopPayload> {
  return instrumented(() => open(runtime, request));
}
