/** What a signal declares to have a metric compared with its own past, and what is then kept for it. */

import type * as z from 'zod/mini';
import type { AlertDefinition, Finding, Report } from '../../alerts/alert';
import type { Reader, ServiceSource } from '../../aws/source';
import type { Look } from '../../service/look';
import type { Service } from '../../service/observation';
import type { DeploymentWatch } from '../../service/state';
import type { Deployed } from '../signal';
import type { Comparison } from './compare';
import type { Measure, Minute, Period } from './measure';
import type { Regression } from './runs';

/**
 * A `Part` is one thing to measure, such as a target group. Each is compared with its own past, so that a busy one cannot
 * hide a quiet one's trouble. `Figures` are what people read of some minutes.
 */
export interface Metric<Part = unknown, M extends Minute = Minute, Baseline = unknown, Figures = unknown>
  extends Measure<M, Baseline, Figures> {
  /** In lower case. It is the name of the signal, of its tag and of its attribute in the record. */
  readonly name: string;
  /** The name of its setting and its tag, where that is another. */
  readonly setting?: string;
  readonly alert: AlertDefinition;
  readonly schemas: Readonly<Record<'part' | 'baseline' | 'figures', z.ZodMiniType>>;

  /** Every call that its reads can make. */
  readonly actions: ServiceSource<unknown>['actions'];
  /** Whether to seek it after success. Left out, it is sought for every deployment. */
  applies?(watch: DeploymentWatch, service: Service): boolean;
  /** It is not read during a rollout. */
  readonly startsAtSuccess?: boolean;
  locate(reader: Reader, deployed: Deployed): Promise<Part[]>;
  /** Before `ownFrom`, any of the service's revisions may have done the work. From then on only the new one's counts. */
  read(reader: Reader, part: Part, period: Period, ownFrom: number): Promise<M[]>;

  /** Earlier minutes are not judged. */
  judgedFrom?(look: Look): number;
  /** The part may not be the service's, so its alert is a warning. */
  isGuess?(part: Part): boolean;
  /** What `doctor` calls the part. */
  nameOf?(part: Part): string;
  /** For a signal of work, as a `Signal` has it. */
  readonly provesBy?: string;
  /** Since when the work has been the new revision's. Left out, since most of the tasks that serve have been its own. */
  provesFrom?(watch: DeploymentWatch): number | undefined;
  /** Why this part's work proves nothing, whatever it shows. */
  cannotProve?(part: Part): string | undefined;
  /** Why this part shows no work, where that is not for a lack of it. */
  whyThin?(part: Part): string | undefined;
  /** What a verdict says where it has not passed. Left out, that it was too thin. */
  readonly lacking?: string;
  /** What `doctor` advises where there is too little work to prove a deployment. */
  readonly whenThin?: string;
  /** The causes that never become the new normal. An alert with any other is abandoned after `followUpFor`. */
  readonly neverNormal?: readonly string[];

  /** What it reads, as in "the load balancer's metrics". Left out, it is "its metrics". */
  readonly reads?: string;
  readonly headings: readonly string[];
  cellsOf(figures: Figures): string[];
  /** How much work there was in a minute. */
  rateOf?(figures: Figures): number;
  /** The rate that is no rise. Left out, that of the figures before. */
  usualRateOf?(baseline: Baseline): number;
  beforeOf(baseline: Baseline): Figures | undefined;
  limitCellsOf?(baseline: Baseline, regression: Regression<Figures>): string[];
  /** The alert's words. Where the deployment stands, the figures, the counts and the way back are added. */
  report(found: Found<Part, Baseline, Figures>, look: Look): Omit<Report, 'facts'>;
  /** How the alert ends when the service has no part any more. */
  readonly whenGone: Pick<Finding, 'cleared' | 'clearedHeadline'>;
  /** One sentence on how the comparison went. */
  describe(recorded: Recorded<Figures>): string;
  /** What the record keeps besides the figures. `earlier` is what it had for the same part. */
  extras?(shown: PartReading<Part, M, Baseline>, watch: DeploymentWatch, read: Period, earlier: unknown): object;
}

/** What is known of an alert's regression. State that was rebuilt has the alert and none of these. */
export interface Found<Part = unknown, Baseline = unknown, Figures = unknown> {
  readonly regression?: Regression<Figures>;
  readonly part?: Part;
  readonly baseline?: Baseline;
  /** The regression's run is over, and no other has begun. */
  readonly hasEnded?: boolean;
}

/** A deployment's comparison, as its record keeps it. */
export interface Recorded<Figures = unknown> {
  readonly result: Comparison<Figures>['result'];
  readonly cause?: string;
  /** Absent for a service with no past. */
  readonly before?: Figures;
  /** Of the regression, if there was one. */
  readonly after: Figures;
}

export interface PartReading<Part = unknown, M = Minute, Baseline = unknown> {
  readonly part: Part;
  readonly baseline?: Baseline;
  readonly minutes: readonly M[];
}

export interface MetricReading extends Period {
  readonly locatedFor?: string;
  readonly parts: readonly PartReading[];
}
