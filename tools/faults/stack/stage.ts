import type { Account } from '../../../sim/ecs/account';
import type { Call, Engine } from '../../../sim/engine';
import type { Random } from '../../../sim/engine/random';
import type { Interceptor, Reply } from '../../../sim/engine/types';
import type { Outside } from '../../../sim/world';

/** What one fault has to work with. */
export interface Stage extends Outside {
  readonly engine: Engine;
  readonly ecs: Account;
  readonly random: Random;
  /** How long the fault lasts, in milliseconds. */
  readonly length: number;
  /** Whether to strike at this chance. Never while the fault is off. */
  strikes(): boolean;
  /** Runs `action` when the fault begins, and then every `period` while it lasts. */
  every(period: number, action: () => void): void;
  atEnd(action: () => void): void;
}

export interface FaultKind {
  readonly name: string;
  /** The shares of its chances at which it may strike. A seed picks one. */
  readonly rates: readonly number[];
  /** Called before the stories start. */
  install(stage: Stage): void;
}

/** A fault that may strike at each call to which it applies. */
export function onCalls(
  name: string,
  rates: readonly number[],
  side: keyof Interceptor,
  applies: (call: Call) => boolean,
  strike: (call: Call, stage: Stage) => Reply | undefined,
): FaultKind {
  return {
    name,
    rates,
    install(stage) {
      stage.engine.intercept({
        [side]: (call: Call) => (applies(call) && stage.strikes() ? strike(call, stage) : undefined),
      });
    },
  };
}

/** The item that the call puts in the table, in DynamoDB's own JSON. */
export function itemPutBy({ operation, input }: Call): Record<string, { S?: string }> {
  return operation === 'PutItem' ? (input.Item as Record<string, { S?: string }>) : {};
}
