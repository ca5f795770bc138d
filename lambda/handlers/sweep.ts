import { SFNClient } from '@aws-sdk/client-sfn';
import { CLIENT_CONFIG } from '../aws/call';
import { ENV } from '../core/names';
import { SWEEP_ITEM, SweepProgress } from '../core/sweep-progress';
import { commonRuntime, ownItems, startLoop } from '../loop/clients';
import { required } from '../loop/environment';
import { sweep } from '../loop/sweep';
import type { SweepRuntime } from '../loop/sweep-run';
import { instrumented } from '../loop/telemetry';
import { countOpenWatches, loopsDueBefore } from '../store/live-index';
import { openTable } from '../store/table';

const table = openTable(required(ENV.table), CLIENT_CONFIG);
const items = ownItems(table);
const stepFunctions = new SFNClient(CLIENT_CONFIG);

const runtime: SweepRuntime = {
  ...commonRuntime(table),
  progress: { load: () => items.load(SWEEP_ITEM, SweepProgress), save: (progress) => items.save(SWEEP_ITEM, progress) },
  live: { loopsDueBefore: (time) => loopsDueBefore(table, time), countOpenWatches: () => countOpenWatches(table) },
  startLoop: (subject) => startLoop(stepFunctions, required(ENV.stateMachine), subject),
};

export function handler(): Promise<void> {
  return instrumented(() => sweep(runtime));
}
