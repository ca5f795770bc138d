import { join } from 'node:path';
import type { Account } from '../../../sim/ecs/account';
import type { Engine } from '../../../sim/engine';
import { readStack } from '../../../sim/engine/assembly';
import type { Resource, Stack } from '../../../sim/engine/stack';
import { inWorld } from '../../../sim/world';

interface FunctionProperties {
  readonly Code: { readonly S3Key: string };
  readonly MemorySize: number;
  readonly Environment: { readonly Variables: Record<string, string> };
}

/** The stack with its default settings, beside an empty ECS. Its schedule starts paused. */
export interface Region {
  readonly engine: Engine;
  readonly ecs: Account;
  readonly stack: Stack;
  functionNamed(name: string): Resource<FunctionProperties>;
}

export function withRegion<T>(assembly: string, work: (region: Region) => Promise<T>): Promise<T> {
  return inWorld({ assembly, schedules: false }, ({ engine, account: ecs }) => {
    const stack = readStack(assembly, engine.surroundings.location);
    const functionNamed: Region['functionNamed'] = (name) => {
      const functions = stack.resources<FunctionProperties>('AWS::Lambda::Function');
      const found = functions.find(({ logicalId }) => logicalId.includes(`${name}Function`));
      if (!found) throw new Error(`The stack has no ${name} function`);
      return found;
    };
    return work({ engine, ecs, stack, functionNamed });
  });
}

/** Healthy services of two tasks, last deployed weeks ago. */
export function addIdleServices({ ecs }: Region, count: number, perCluster: number): void {
  for (let index = 0; index < count; index++) {
    ecs.runningService({ name: `service-${index}`, cluster: `prod-${Math.floor(index / perCluster)}`, desired: 2 });
  }
}

export function runFor({ engine }: Region, duration: number): Promise<void> {
  return engine.runUntil(engine.surroundings.scheduler.now() + duration);
}

export function bundleOf({ stack, functionNamed }: Region, name: string): string {
  return join(stack.assembly, `asset.${functionNamed(name).properties.Code.S3Key.replace(/\.zip$/, '')}`, 'index.js');
}

/** Runs for `span`, and gives a test of whether a time was within it. */
export async function runSpan(region: Region, span: number): Promise<(at: number) => boolean> {
  const from = region.engine.surroundings.scheduler.now();
  await runFor(region, span);
  return (at) => at >= from && at < from + span;
}
