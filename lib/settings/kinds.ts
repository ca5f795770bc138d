import type { SubjectKind } from '../../lambda/core/settings/scope';
import { type ValueReader, yesOrNo } from '../../lambda/core/settings/values';

export const KIND_SETTINGS: Readonly<Record<SubjectKind, ValueReader<boolean>>> = {
  services: yesOrNo,
  taskSets: yesOrNo,
  daemons: yesOrNo,
  instances: yesOrNo,
};

const KINDS = Object.keys(KIND_SETTINGS) as SubjectKind[];

type Switches = Readonly<Partial<Record<SubjectKind, boolean>>>;

function isSwitchedOn(switches: Switches, kind: SubjectKind): boolean {
  return (switches[kind] ?? true) && (kind !== 'taskSets' || isSwitchedOn(switches, 'services'));
}

export function kindsOn(switches: Switches): SubjectKind[] {
  return KINDS.filter((kind) => isSwitchedOn(switches, kind));
}

export function kindsOff(switches: Switches): SubjectKind[] {
  return KINDS.filter((kind) => !isSwitchedOn(switches, kind));
}
