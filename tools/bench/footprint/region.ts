/** A Region with the stack in it, whose functions can run in processes of their own. */

import { type ChildProcess, fork } from 'node:child_process';
import { on } from 'node:events';
import { join } from 'node:path';
import type { Account } from '../../../sim/ecs/account';
import type { Engine } from '../../../sim/engine';
import { readStack } from '../../../sim/engine/assembly';
import type { Resource, Stack } from '../../../sim/engine/stack';
import { inWorld } from '../../../sim/world';
import { isolatedEnvironment } from '../../isolation';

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

export interface Usage {
  readonly cpuMs: number;
  /** The most resident memory that the process has held so far. */
  readonly peakBytes: number;
}

interface Answer<Result> {
  readonly result: Result;
  readonly usage: Usage;
}

/** One of the stack's functions in a fresh process, calling the local stack over loopback. */
export class HandlerProcess {
  private readonly engine: Engine;
  private readonly child: ChildProcess;
  private readonly messages: AsyncIterator<unknown[]>;

  /** `file` takes the place of the function's own bundle. */
  constructor(region: Region, name: string, file: string = bundleOf(region, name)) {
    const { engine, stack } = region;
    const { Environment } = region.functionNamed(name).properties;
    this.engine = engine;
    this.child = fork(join(__dirname, 'runtime.cjs'), [file], {
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      env: {
        ...Environment.Variables,
        ...isolatedEnvironment(stack.assembly, engine.surroundings.location.region),
        AWS_ENDPOINT_URL: engine.endpoint,
      },
    });
    this.messages = on(this.child, 'message', { close: ['exit'] });
  }

  /** What loading the bundle took. Await it before the first invocation. */
  async loaded(): Promise<Usage> {
    return (await this.answer()).usage;
  }

  invoke<Result>(event: object): Promise<Answer<Result>> {
    this.child.send({ event, at: this.engine.surroundings.scheduler.now() });
    return this.answer();
  }

  stop(): void {
    this.child.kill();
  }

  /** Until the answer comes, the stack's clock follows the handler's. */
  private async answer<Result>(): Promise<Answer<Result>> {
    for (;;) {
      const { done, value } = await this.messages.next();
      if (done) throw new Error("The handler's process ended without an answer");
      const message = value[0] as Answer<Result> | { now: number };
      if ('usage' in message) return message;
      await this.engine.runUntil(message.now);
    }
  }
}

export async function withHandler<T>(
  region: Region,
  name: string,
  work: (handler: HandlerProcess) => Promise<T>,
): Promise<T> {
  const handler = new HandlerProcess(region, name);
  try {
    await handler.loaded();
    return await work(handler);
  } finally {
    handler.stop();
  }
}
