import type { Duration } from 'aws-cdk-lib';
import type { IKey } from 'aws-cdk-lib/aws-kms';

/** A `Duration`, or text with its unit, such as `15m`, `1h30m` or `PT15M`. */
export type DurationSetting = Duration | string;

export interface EcsWatchdogProps {
  /**
   * The addresses that get every alert. Each must confirm its subscription from the mail that SNS sends.
   * @default - nobody is subscribed to the topic
   */
  readonly email?: string | readonly string[];

  /**
   * How long closed watches and their timelines stay in the audit table.
   * @default - for ever
   */
  readonly retention?: DurationSetting;

  /**
   * A customer managed key, in the stack's Region, that encrypts the alert topic.
   * @default - the topic is not encrypted at rest
   */
  readonly topicKey?: IKey;

  /**
   * How long the target must be full, with no failure, before its guard window ends.
   * @default 10m
   */
  readonly soak?: DurationSetting;

  /**
   * How long the target may be short, with no progress, before `stall` opens.
   * @default 10m
   */
  readonly stallAfter?: DurationSetting;

  /**
   * How long after success a target that has not yet been full gets the `unprotected-gap` notice.
   * @default 5m
   */
  readonly gapNoticeAfter?: DurationSetting;

  /**
   * How many target tasks must fail within 30 minutes for `tasks-failing` to open.
   * @default - a tenth of the desired count, rounded up, within 3 to 20
   */
  readonly failureThreshold?: number;

  /**
   * How long a source task that is neither protected nor stopping may stay before `cleanup-stall` opens.
   * @default 1h
   */
  readonly cleanupStallAfter?: DurationSetting;

  /**
   * How long a source task may take to stop before `cleanup-stall` opens.
   * @default 3h
   */
  readonly stoppingStallAfter?: DurationSetting;

  /**
   * How long after success any source task, even a protected one, may stay before `cleanup-stall` opens.
   * @default 48h
   */
  readonly protectedStallAfter?: DurationSetting;

  /**
   * How long before ECS gives up a deferred cleanup, at 14 days, `ceiling-near` opens.
   * @default 2d
   */
  readonly ceilingWarning?: DurationSetting;

  /**
   * How long a read that a watch needs may fail before `blind` opens.
   * @default 15m
   */
  readonly blindAfter?: DurationSetting;

  /**
   * The time between reminders of an open critical alert.
   * @default 4h
   */
  readonly remindCritical?: DurationSetting;

  /**
   * The time between reminders of an open warning.
   * @default 24h
   */
  readonly remindWarning?: DurationSetting;
}
