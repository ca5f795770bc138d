import type { Account } from '../ecs/account';
import type { CapacityProvider } from '../ecs/capacity-provider';
import type { Daemon } from '../ecs/daemon';

/** A daemon and its instances that stay healthy in the same cluster. A watch or a message about them is a fault. */
function addHealthyNeighbour(ecs: Account): void {
  ecs.capacityProvider({ name: 'neighbours', instances: 2 }).runningDaemon({ name: 'neighbour' });
}

/** The cluster's first instances, with the daemon `logs` on each. */
export function logsDaemon(ecs: Account, instances: number, critical: boolean): Daemon {
  const logs = ecs.capacityProvider({ name: 'general', instances }).runningDaemon({ name: 'logs', critical });
  addHealthyNeighbour(ecs);
  return logs;
}

/** The cluster's first three instances. */
export function threeHosts(ecs: Account, type: CapacityProvider['type']): CapacityProvider {
  const hosts = ecs.capacityProvider({ name: 'hosts', instances: 3, type });
  addHealthyNeighbour(ecs);
  return hosts;
}

/** Its task exits on those instances, counted from 1. ECS emits no event. */
export function crashOn(daemon: Daemon, ...instances: number[]): void {
  for (const nth of instances) daemon.taskOn(daemon.provider.instance(nth))?.stop('crash');
}
