import type { Subject } from '../subject';

/**
 * Which subjects are watched. In a pattern `*` is any text and `?` one character, and case does not matter. An absent or
 * empty include list includes everything, and an exclusion wins.
 */
export interface Scope {
  readonly includeClusters?: readonly string[];
  readonly excludeClusters?: readonly string[];
  /** Matched against `NAME` and, if the pattern has a slash, against `CLUSTER/NAME`. */
  readonly includeServices?: readonly string[];
  readonly excludeServices?: readonly string[];
}

function matches(pattern: string, name: string): boolean {
  const source = pattern
    .replace(/[^\w*?]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 'i').test(name);
}

function passes(
  include: readonly string[] = [],
  exclude: readonly string[] = [],
  test: (pattern: string) => boolean,
): boolean {
  return (include.length === 0 || include.some(test)) && !exclude.some(test);
}

export function includesCluster(scope: Scope, cluster: string): boolean {
  return passes(scope.includeClusters, scope.excludeClusters, (pattern) => matches(pattern, cluster));
}

export function includesSubject(scope: Scope, { type, cluster, name }: Subject): boolean {
  const test = (pattern: string): boolean => matches(pattern, pattern.includes('/') ? `${cluster}/${name}` : name);
  return (
    includesCluster(scope, cluster) &&
    (type !== 'service' || passes(scope.includeServices, scope.excludeServices, test))
  );
}
