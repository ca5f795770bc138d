import { type Duration, millis } from '../../../sim/duration';
import type { Account } from '../../../sim/ecs/account';
import type { DeploymentRules } from '../../../sim/ecs/deployment';
import type { Service, ServiceSpec } from '../../../sim/ecs/service';
import type { Fate } from '../../../sim/ecs/task';
import type { TrafficLevels, TrafficSpec } from '../../../sim/ecs/traffic';
import { Random } from '../../../sim/engine/random';

/** The choices of one timeline. All are made before its story starts, so that every telling is the same. */
export class Draw extends Random {
  readonly name: string;

  constructor(seed: number) {
    super(seed, 'benchmark');
    this.name = `seed-${seed}`;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** In milliseconds, to the second. */
  time(least: Duration, most: Duration): number {
    return this.between(millis(least) / 1000, millis(most) / 1000) * 1000;
  }

  service(least = 2): ServiceSpec {
    const sizes = [2, 3, 4, 4, 6, 8, 10, 10, 20, 40].filter((size) => size >= least);
    return { name: this.name, desired: this.pick(sizes), healthCheck: this.chance(0.4) };
  }

  usualFate(): Fate {
    return { pendingFor: lasting(this.time('10s', '60s')), healthyAfter: lasting(this.time('10s', '60s')) };
  }

  /** It has a daily shape, and single minutes of errors, slowness or load. */
  traffic(): TrafficSpec & Pick<TrafficLevels, 'perMinute' | 'latencyMs'> {
    const [perMinute, latencyMs] = [this.pick([600, 900, 2000, 6000, 20_000]), this.between(15, 400)];
    const burst = this.pick([
      { errors: 0.3 },
      { hangs: 0.1 },
      { latencyMs: 5 * latencyMs },
      { perMinute: 4 * perMinute },
    ]);
    return {
      perMinute,
      latencyMs,
      errors: this.pick([0, 0.0005, 0.002, 0.01]),
      hangUps: this.pick([0, 0.002, 0.02]),
      dailySwing: this.between(20, 60) / 100,
      jitter: this.between(5, 20) / 100,
      bursts: { ...burst, every: lasting(this.time('30m', '3h')) },
    };
  }

  /**
   * Makes a running service with traffic, in one or two target groups of either kind of balancer. ECS leaves a failing
   * target alone for the length of a timeline.
   */
  balanced(): (ecs: Account, spec: ServiceSpec) => Service {
    const entrances = Array.from({ length: this.pick([1, 1, 1, 2]) }, () => ({
      balancer: this.pick(['application', 'application', 'network'] as const),
      traffic: this.traffic(),
    }));
    return (ecs, spec) => {
      const groups = entrances.map(({ balancer }, index) =>
        ecs.targetGroup({ name: `${this.name}-${index}`, balancer, balancerName: this.name }),
      );
      const service = ecs.runningService({ ...spec, loadBalancing: { grace: '2h', groups } });
      for (const [entrance, { traffic }] of entrances.entries()) ecs.traffic(service, { ...traffic, entrance });
      return service;
    };
  }

  earlyRule(percents: readonly number[]): NonNullable<DeploymentRules['early']> {
    return { percent: this.pick(percents), cleanup: this.pick(['BLOCKING', 'DEFERRED'] as const) };
  }
}

export const lasting = (milliseconds: number): Duration => `${milliseconds}ms`;

export const neededFor = (desired: number, percent: number): number => Math.ceil((desired * percent) / 100);

/** Gives every revision of a service ordinary lines, a routine error, and CPU and memory with a daily shape. */
export function withLogsAndLoad(ecs: Account, service: Service): Service {
  ecs.logs(service, { line: (job) => `INFO finished job ${job}`, every: '20s' });
  ecs.logs(service, { line: (job) => `ERROR TimeoutError: job ${job} took over 30 s`, every: '20m', fromAge: '97s' });
  ecs.load(service, { dailySwing: 0.2 });
  return service;
}
