/** A process that tries each seed that its parent sends, and answers with the verdict. */

import { breaches } from './invariants';
import { planOf } from './plan';
import { runTrial } from './trial';

export interface Verdict {
  readonly seed: number;
  readonly breaches: readonly string[];
}

process.on('message', async (seed: number) => {
  const found = await runTrial(planOf(seed)).then(breaches, (error: unknown) => [String(error)]);
  process.send?.({ seed, breaches: found } satisfies Verdict);
});
