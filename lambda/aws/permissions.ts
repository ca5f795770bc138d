/** What IAM must allow, worked out from the declarations. The construct imports this file, so it must not reach the SDK. */

import type { Observation } from '../core/rules';
import type { SubjectKind } from '../core/settings/scope';
import { SIGNALS } from '../signals';
import { explanationActions } from './explanations';
import { sourcesOf } from './observe';
import { CLUSTER_OBSERVER, DAEMON_OBSERVER, SERVICE_OBSERVER } from './observers';
import { type Action, CALLS } from './port';
import type { Observer } from './source';

export type { Action };

export interface Permission {
  readonly action: string;
  /** Resource types of the action's own service. With none, it is allowed on `*`. */
  readonly resources: readonly string[];
}

/** The signals that can be off, each with the name of its setting. */
export const SWITCHES: readonly { readonly name: string; readonly setting: string }[] = SIGNALS.flatMap(
  ({ name, setting = name, canBeOff }) => (canBeOff ? { name, setting } : []),
);
export const SWITCHABLE_SIGNALS: readonly string[] = SWITCHES.map(({ name }) => name);

/** A service's tag can switch these on in a stack that has them off. */
const ALWAYS_GRANTED = ['traffic'];

function actionsOf<S, O extends Observation>(observer: Observer<S, O>, signalsOff: readonly string[] = []): Action[] {
  const off = SIGNALS.filter(({ name }) => signalsOff.includes(name) && !ALWAYS_GRANTED.includes(name));
  const sources = observer.stages
    .flatMap((stage) => sourcesOf(stage))
    .flatMap(([name, source]) => (off.some((signal) => signal.source?.name === name) ? [] : [source]));
  return [observer.subject, ...sources].flatMap(({ actions }) => actions);
}

/** The calls that a look at one kind of subject can make, in a stack that watches the kinds in `watched`. */
export function actionsToObserve(
  kind: SubjectKind,
  watched: readonly SubjectKind[],
  signalsOff: readonly string[] = [],
): Action[] {
  switch (kind) {
    case 'services':
      return [...actionsOf(SERVICE_OBSERVER, signalsOff), ...explanationActions(watched.includes('daemons'))];
    // DescribeServices returns a service's task sets.
    case 'taskSets':
      return [];
    case 'daemons':
      return actionsOf(DAEMON_OBSERVER);
    case 'instances':
      return actionsOf(CLUSTER_OBSERVER);
  }
}

export function permissionsFor(actions: readonly Action[]): Permission[] {
  return [...new Set(actions)].flatMap((action) => {
    const { resources, alsoNeeds = [] } = CALLS[action];
    return [action, ...alsoNeeds].map((name) => ({ action: name, resources }));
  });
}

/** The permissions of every declared call. */
export const EVERY_PERMISSION: readonly Permission[] = permissionsFor(Object.keys(CALLS) as Action[]);
