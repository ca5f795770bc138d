import type { CloudWatchClient } from '@aws-sdk/client-cloudwatch';
import type { ECSClient } from '@aws-sdk/client-ecs';
import type { Reader } from './reader';

export interface EcsSource {
  readonly ecs: ECSClient;
  readonly reader: Reader;
}

/** All that an observer reads from. */
export interface Sources extends EcsSource {
  readonly cloudWatch: CloudWatchClient;
}
