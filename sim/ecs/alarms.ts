import type { AlarmType, StateValue } from '@aws-sdk/client-cloudwatch';
import type { Scheduler } from '../contracts';

export class Alarm {
  state: StateValue = 'OK';
  reason = 'Threshold Crossed: no datapoint was greater than the threshold (5.0).';
  since: number;
  description?: string;
  private readonly listeners: (() => void)[] = [];

  constructor(
    private readonly scheduler: Scheduler,
    readonly name: string,
    readonly type: AlarmType,
  ) {
    this.since = scheduler.now();
  }

  fire(): void {
    this.enter('ALARM', 'Threshold Crossed: 1 datapoint [31.0] was greater than the threshold (5.0).');
    for (const listener of this.listeners) listener();
  }

  clear(): void {
    this.enter('OK', 'Threshold Crossed: 1 datapoint [0.0] was not greater than the threshold (5.0).');
  }

  onFire(listener: () => void): void {
    this.listeners.push(listener);
  }

  private enter(state: StateValue, reason: string): void {
    if (state !== this.state) this.since = this.scheduler.now();
    this.state = state;
    this.reason = reason;
  }
}

export class Alarms {
  readonly byName = new Map<string, Alarm>();

  constructor(private readonly scheduler: Scheduler) {}

  create(name: string, type: AlarmType = 'MetricAlarm'): Alarm {
    const alarm = new Alarm(this.scheduler, name, type);
    this.byName.set(name, alarm);
    return alarm;
  }

  delete(alarm: Alarm): void {
    this.byName.delete(alarm.name);
  }
}
