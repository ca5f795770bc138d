/** The Rollback function and its queue, with each call open to a fault. */

import type { Port } from '../../../lambda/aws/port';
import type { Runtime } from '../../../lambda/loop/runtime';
import { type RollbackRuntime, rollBack } from '../../../lambda/rollback/automatic';
import type { Clock } from '../../../sim/engine/clock';
import { modelWriter } from '../../direct/memory-stores';
import type { CallFault } from './plan';
import { SUBJECT } from './stories';

const LATENCY = 10;
/** Just under the SDK's timeout. */
const SLOW = 5500;
const VISIBILITY_TIMEOUT = 45_000;

export interface Call {
  readonly at: number;
  readonly name: string;
  readonly mishap?: CallFault['mishap'];
}

type Step = <T>(name: string, work: () => Promise<T>) => Promise<T>;

const forever = (): Promise<never> => new Promise(() => undefined);
const timeout = (): Error => Object.assign(new Error('No reply came.'), { name: 'TimeoutError' });

export class FaultyFunction {
  readonly calls: Call[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly clock: Clock,
    private readonly faults: readonly CallFault[],
    private readonly onCall: (number: number) => void,
  ) {}

  /** SQS delivers the message again after a run that dies or throws. */
  deliverAfter(delay: number): void {
    this.clock.after(delay, () => {
      const cancel = this.clock.after(VISIBILITY_TIMEOUT, () => this.deliverAfter(0));
      this.run().then(cancel, (error: Error) => {
        if (error.name !== 'TimeoutError') this.clock.hold(Promise.reject(error));
      });
    });
  }

  private async run(): Promise<void> {
    const { settings, port, states, inboxes, rollbacks } = this.runtime;
    const step = this.stepsOfOneRun();
    const call: Port['call'] = (action, ...rest) => step(action.replace('ecs:', ''), () => port.call(action, ...rest));
    const runtime: RollbackRuntime = {
      settings,
      port: { ...port, call },
      inboxes: { load: (subject) => step('read the inbox', () => inboxes.load(subject)) },
      rollbacks: {
        ...rollbacks,
        claim: (...given) => step('claim', () => rollbacks.claim(...given)),
        countAgainstLimits: (...given) => step('take a turn', () => rollbacks.countAgainstLimits(...given)),
        finish: (...given) => step('store the outcome', () => rollbacks.finish(...given)),
      },
    };
    await rollBack(runtime, await step('read the state', () => states.load(SUBJECT)), modelWriter(runtime.port));
  }

  /** Once the run has been killed, none of its calls starts or returns. */
  private stepsOfOneRun(): Step {
    let isKilled = false;
    return async (name, work) => {
      if (isKilled) return forever();
      const number = this.calls.length + 1;
      const mishap = this.faults.find(({ call }) => call === number || call === name)?.mishap;
      this.calls.push({ at: this.clock.now(), name, mishap });
      this.onCall(number);
      isKilled = mishap === 'killed before';
      if (isKilled) return forever();
      await this.clock.sleep(mishap === 'slow request' ? SLOW : LATENCY);
      if (mishap === 'fails') throw timeout();
      const reply = await work();
      if (mishap === 'slow reply') await this.clock.sleep(SLOW);
      isKilled ||= mishap === 'killed after';
      if (isKilled) return forever();
      if (mishap === 'reply lost') throw timeout();
      return reply;
    };
  }
}
