import { millis } from '../../../sim/duration';
import type { Account } from '../../../sim/ecs/account';
import { balancerStatistics } from '../../../sim/ecs/balancer-metrics';
import type { Service } from '../../../sim/ecs/service';
import type { TargetGroup } from '../../../sim/ecs/target-group';
import { MONTH, MONTHLY_PRICES } from '../prices';
import { sum } from '../text';
import { Alternative } from './alternative';

const MINUTE = millis('1m');
const THRESHOLD = 0.01;
const [POINTS_TO_ALARM, POINTS_EVALUATED] = [2, 3];
/** Where the newest minutes have no point yet, CloudWatch reaches back for older ones. */
const MINUTES_SEARCHED = 5;
/** The errors and the requests. */
const METRICS_A_GROUP = 2;

/** Both groups of a blue/green service, once each has had traffic. */
function groupsOf({ entrances }: Service): TargetGroup[] {
  const groups = entrances.flat().flatMap(({ group }) => (group && 'balancer' in group ? [group] : []));
  return [...new Set(groups)].filter(({ balancer }) => balancer.startsWith('app/'));
}

/**
 * The alarm that ECS Express Mode sets up, on each service behind an Application Load Balancer. The real one counts 4xx
 * too, which would keep it firing on the model's usual 2% of them, so this one counts only the targets' 5xx.
 */
export class ExpressAlarm extends Alternative {
  private readonly watched = new Set<Service>();
  private readonly firing = new Set<Service>();
  private metricMinutes = 0;

  constructor(
    account: Account,
    /** How far into each minute CloudWatch evaluates it. */
    private readonly offset: number,
  ) {
    super(account);
  }

  override onDeploymentStart(service: Service): void {
    if (this.watched.has(service) || groupsOf(service).length === 0) return;
    this.watched.add(service);
    const { context } = this.account;
    context.after(MINUTE - ((context.now() - this.offset) % MINUTE), () => this.evaluate(service));
  }

  /** An alarm is paid for all month. This is the share of the timeline's minutes. */
  override get dollars(): number {
    return super.dollars + (this.metricMinutes * MINUTE * MONTHLY_PRICES.alarmMetric) / MONTH;
  }

  private evaluate(service: Service): void {
    const { context } = this.account;
    const groups = groupsOf(service);
    const thisMinute = context.now() - (context.now() % MINUTE);
    const minutes = Array.from({ length: MINUTES_SEARCHED }, (_, index) => thisMinute - (index + 1) * MINUTE);
    const points = minutes.flatMap((minute) => this.failingShare(groups, minute) ?? []).slice(0, POINTS_EVALUATED);
    if (points.filter((share) => share > THRESHOLD).length < POINTS_TO_ALARM) {
      this.firing.delete(service);
    } else if (!this.firing.has(service)) {
      this.firing.add(service);
      this.page('errors');
    }
    this.metricMinutes += groups.length * METRICS_A_GROUP;
    context.after(MINUTE, () => this.evaluate(service));
  }

  /** Of what has arrived so far, so a partial minute counts. */
  private failingShare(groups: readonly TargetGroup[], minute: number): number | undefined {
    const countOf = (name: string, { arn, balancer }: TargetGroup): number => {
      const dimensions = { LoadBalancer: balancer, TargetGroup: arn.slice(arn.lastIndexOf(':') + 1) };
      return balancerStatistics(this.account, name, dimensions)(minute)?.Sum ?? 0;
    };
    const total = (name: string): number => sum(groups.map((group) => countOf(name, group)));
    const requests = total('RequestCount');
    return requests > 0 ? total('HTTPCode_Target_5XX_Count') / requests : undefined;
  }
}
