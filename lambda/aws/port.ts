import type { Input, Output } from './call';
import { CLUSTER_CALLS } from './calls/clusters';
import { MONITORING_CALLS } from './calls/monitoring';
import { SERVICE_CALLS } from './calls/services';

export type { Input, Output };

/** Every call that a `Reader` can make, by its name in IAM. */
export const CALLS = { ...SERVICE_CALLS, ...CLUSTER_CALLS, ...MONITORING_CALLS };
export type Action = keyof typeof CALLS;

/** Every read of AWS and of the time goes through a port, so that both can be recorded, replayed and modelled. */
export interface Port {
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Rejects with an error named as AWS names it. A call that is still under way at `deadline` is given up. */
  call<A extends Action>(action: A, input: Input<A>, deadline?: number): Promise<Output<A>>;
}
