import type { Service } from '../../../sim/ecs/service';
import type { Fate } from '../../../sim/ecs/task';
import type { Timeline } from '../timeline';
import { type Draw, lasting, neededFor } from './draw';

const HABITS = [
  'autoscaling',
  'Spot',
  'slow starts',
  'long drains',
  'warm-up',
  'rebalancing',
  'sidecars',
  'a second deployment',
] as const;

const SIDECARS = {
  restartPolicy: true,
  sidecars: [
    { name: 'proxy', healthCheck: true },
    { name: 'migrate', setUp: true },
  ],
};

/** Something that happens to a service `at` milliseconds from T. */
interface Happening {
  readonly at: number;
  act(service: Service): void;
}

function scaling(draw: Draw, desired: number): Happening {
  const count = Math.max(1, Math.round((desired * draw.between(60, 200)) / 100));
  return { at: draw.time('20s', '9m'), act: (service) => service.scaleTo(count) };
}

function interruption(draw: Draw, desired: number): Happening {
  const count = draw.between(1, Math.ceil(desired / 3));
  return {
    at: draw.time('20s', '9m'),
    act(service) {
      for (const task of service.target.running.slice(0, count)) task.stop('spot');
    },
  };
}

/** ECS stops a task as a scale-in when it moves it to another zone. */
function rebalancing(draw: Draw): Happening {
  return { at: draw.time('20s', '9m'), act: (service) => service.target.running[0]?.stop('scale-in') };
}

/** A deployment that needs nobody, with at least one habit that could be taken for trouble. */
export function untidyTimeline(draw: Draw): Timeline {
  const spec = draw.service();
  const { desired } = spec;
  const early = draw.chance(0.6) ? draw.earlyRule([50, 70, 80, 90, 100]) : undefined;
  const hasAlarm = draw.chance(0.3);
  const certain = draw.pick(HABITS);
  const habits = HABITS.filter((habit) => habit === certain || draw.chance(0.2));
  const some = (make: typeof scaling): Happening[] =>
    Array.from({ length: draw.between(1, 3) }, () => make(draw, desired));
  const balanced = draw.balanced();
  const coldFor = lasting(draw.time('30s', '3m'));
  const warmUp: Fate = habits.includes('warm-up') ? { target: { fails: { with: 'refused', for: coldFor } } } : {};
  const usual = { ...draw.usualFate(), ...warmUp };
  const again: Happening = { at: draw.time('20s', '9m'), act: (service) => service.deploy({ early, fates: usual }) };
  const happenings = [
    ...(habits.includes('autoscaling') ? some(scaling) : []),
    ...(habits.includes('Spot') ? some(interruption) : []),
    ...(habits.includes('rebalancing') ? some(rebalancing) : []),
    ...(habits.includes('a second deployment') ? [again] : []),
  ];
  const prompt = early && early.percent < 100 ? neededFor(desired, early.percent) : 0;
  const firstFates = Array.from({ length: desired }, (_, launch): Fate => {
    const slow = habits.includes('slow starts') && launch >= Math.min(prompt, desired - 1);
    return slow ? { ...usual, pendingFor: lasting(draw.time('1m', '8m')) } : usual;
  });
  const drain = habits.includes('long drains') ? lasting(draw.time('2m', '45m')) : '30s';
  return {
    name: draw.name,
    summary: `${desired} tasks${early ? ` at ${early.percent}% ${early.cleanup}` : ''}, with ${habits.join(', ')}`,
    *story(ecs) {
      ecs.cluster('prod').containerInsights = true;
      const whole = { ...spec, ...(habits.includes('sidecars') && SIDECARS) };
      const service = habits.includes('warm-up') ? balanced(ecs, whole) : ecs.runningService(whole);
      for (const task of service.tasks) task.drainsFor = drain;
      const alarms = hasAlarm ? [ecs.alarms.create(`${spec.name}-5xx`)] : undefined;
      yield service.deploy({ early, alarms, fates: (launch) => firstFates[launch] ?? usual });
      for (const { at, act } of happenings) ecs.context.after(at, () => act(service));
    },
    lasts: '2h',
  };
}
