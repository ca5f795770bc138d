/** What every signal is told at one check. */

import type { TargetView } from './counts/levels';
import type { SourceView } from './old-tasks/track';
import type { RolloutView } from './rollout/progress';
import type { DeploymentWatch, Rollout, ServiceContext } from './state';

/** The newest deployment that has ended. */
export interface Current {
  /** With this check's counts. */
  readonly watch: DeploymentWatch;
  readonly view: TargetView;
  /** The check began inside its guard window, so the check that ends the window is still inside. */
  readonly inWindow: boolean;
  /** The service could be read, and is the one that was deployed. */
  readonly isSeen: boolean;
  /** This is the first check to judge it. */
  readonly isNew?: boolean;
  /** At that check: the deployment of the same service that was judged before it. */
  readonly previous?: DeploymentWatch;
}

export interface Look extends ServiceContext, RolloutView {
  /** A newer deployment than `current`, for as long as it is followed. */
  readonly rollout?: Rollout;
  /** When the oldest open alert about the service's health opened. */
  readonly alertingSince?: number;
  readonly current?: Current;
  /** What the check shows of each open deployment's old tasks, by the id of its watch. */
  readonly sources: ReadonlyMap<string, SourceView>;
  /** When the current deployment will have soaked. Infinite while it is short. */
  readonly soakEndsAt: number;
}
