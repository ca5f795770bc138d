import { hasSeries, readLoadCases } from '../load/cases';
import { FEW_FALSE_NOTICES, judgeLoad } from '../load/judges';
import { hasLogsOf, readLogCases } from '../logs/cases';
import { ALERTS, judgeLogs, NAMES } from '../logs/judges';
import type { PublicSet } from '../score';
import { PETSHOP } from './petshop';

const OPENSTACK_LOGS: PublicSet = {
  name: 'OpenStack logs',
  isIn: (folder) => hasLogsOf(folder, /^(?:nova|cinder|neutron)$/),
  play: (folder) => judgeLogs(readLogCases(folder)),
  targets: [
    { judge: NAMES, label: 'fault', atLeast: 0.85 },
    { judge: ALERTS, label: 'quiet', atMost: 0.005 },
  ],
};

const TRAINTICKET_LOGS: PublicSet = {
  name: 'TrainTicket logs',
  isIn: (folder) => hasLogsOf(folder, /^ts-/),
  play: (folder) =>
    judgeLogs(
      readLogCases(folder).map((each) => (each.label === 'fault' ? { ...each, label: `fault: ${each.fault}` } : each)),
    ),
  targets: [
    { judge: NAMES, label: 'fault: return', atLeast: 1 },
    { judge: ALERTS, label: 'quiet', atMost: 0.005 },
  ],
};

const NEZHA_METRICS: PublicSet = {
  name: 'Nezha metrics',
  isIn: (folder) => hasSeries(folder, /^\d{4}-\d\d-\d\d\//),
  play: async (folder) =>
    Array.from(readLoadCases(folder, 1), (each) =>
      judgeLoad(each.fault?.startsWith('cpu') && each.label === 'fault' ? { ...each, label: 'fault: cpu' } : each),
    ),
  targets: [FEW_FALSE_NOTICES],
};

const NAB_CLOUDWATCH: PublicSet = {
  name: 'NAB CloudWatch',
  isIn: (folder) => hasSeries(folder, /_cpu_utilization_/),
  play: async (folder) => Array.from(readLoadCases(folder, 5), judgeLoad),
  targets: [FEW_FALSE_NOTICES],
};

const SETS: readonly PublicSet[] = [PETSHOP, OPENSTACK_LOGS, TRAINTICKET_LOGS, NEZHA_METRICS, NAB_CLOUDWATCH];

export function setIn(folder: string): PublicSet {
  const set = SETS.find(({ isIn }) => isIn(folder));
  if (set) return set;
  const names = SETS.map(({ name }) => name).join(', ');
  throw new Error(
    `${folder} holds none of these sets: ${names}. docs/limits.md names their sources, and tools/public-data/ defines their files.`,
  );
}
