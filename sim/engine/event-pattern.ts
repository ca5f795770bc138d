import type { Json } from './types';
import { UnsupportedError } from './unsupported';
import { matchesWildcard } from './wildcard';

/** Tests one leaf of an event, which is `undefined` where there is none. */
type Test = (value: unknown) => boolean;

const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const COMPARISONS: Record<string, (value: number, bound: number) => boolean> = {
  '<': (value, bound) => value < bound,
  '<=': (value, bound) => value <= bound,
  '=': (value, bound) => value === bound,
  '>=': (value, bound) => value >= bound,
  '>': (value, bound) => value > bound,
};

function textTest(compare: (value: string, operand: string) => boolean): (operand: unknown) => Test {
  return (operand) => {
    if (typeof operand !== 'string') throw new UnsupportedError(`the pattern operand ${JSON.stringify(operand)}`);
    return (value) => typeof value === 'string' && compare(value, operand);
  };
}

function numericTest(operand: unknown): Test {
  const [sign, bound, ...rest] = operand as [string, number, ...unknown[]];
  const compare = COMPARISONS[sign];
  if (!compare) throw new UnsupportedError(`the numeric comparison ${sign}`);
  const others = rest.length > 0 ? numericTest(rest) : () => true;
  return (value) => typeof value === 'number' && compare(value, bound) && others(value);
}

function anythingButTest(operand: unknown): Test {
  const excluded = isObject(operand)
    ? Object.entries(operand).flatMap(([operator, each]) => [each].flat().map((one) => testOf({ [operator]: one })))
    : [operand].flat().map(testOf);
  return (value) => value !== undefined && !excluded.some((test) => test(value));
}

const OPERATORS: Record<string, (operand: unknown) => Test> = {
  prefix: textTest((value, operand) => value.startsWith(operand)),
  suffix: textTest((value, operand) => value.endsWith(operand)),
  'equals-ignore-case': textTest((value, operand) => value.toLowerCase() === operand.toLowerCase()),
  wildcard: textTest((value, operand) => matchesWildcard(operand, value, 'events')),
  exists: (operand) => (value) => (value !== undefined) === operand,
  numeric: numericTest,
  'anything-but': anythingButTest,
};

function testOf(alternative: unknown): Test {
  if (!isObject(alternative)) return (value) => value === alternative;
  const operator = Object.keys(alternative).join();
  const build = OPERATORS[operator];
  if (!build) throw new UnsupportedError(`the pattern operator "${operator}"`);
  return build(alternative[operator]);
}

/** An array in an event matches if any of its elements does. */
function elementsOf(value: unknown): unknown[] {
  const elements = [value].flat(Infinity);
  return elements.length > 0 ? elements : [undefined];
}

function fieldTest(key: string, rule: unknown): Test {
  if (key === '$or' && Array.isArray(rule)) {
    const branches = rule.map(compilePattern);
    return (parent) => branches.some((matches) => matches(parent));
  }
  const valuesIn = (parent: unknown): unknown[] => elementsOf(isObject(parent) ? parent[key] : undefined);
  if (isObject(rule)) {
    const matches = compilePattern(rule);
    return (parent) => valuesIn(parent).some(matches);
  }
  if (!Array.isArray(rule) || rule.length === 0) {
    throw new Error(`"${key}" in an event pattern must be an object or an array that is not empty`);
  }
  const tests = rule.map(testOf);
  return (parent) => valuesIn(parent).some((value) => tests.some((test) => test(isObject(value) ? undefined : value)));
}

/** Throws at once for a pattern that it does not fully understand. */
export function compilePattern(pattern: Json): (event: unknown) => boolean {
  const tests = Object.entries(pattern).map(([key, rule]) => fieldTest(key, rule));
  return (event) => tests.every((test) => test(event));
}
