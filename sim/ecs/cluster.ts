import type { History } from './history';
import type { Service } from './service';
import type { TaskDefinitions } from './task-definitions';

export class Cluster {
  readonly services = new Map<string, Service>();
  /** By task id. */
  readonly taskOwners = new Map<string, Service>();

  constructor(
    readonly name: string,
    readonly arn: string,
    readonly taskDefinitions: TaskDefinitions,
    readonly history: History,
  ) {}
}
