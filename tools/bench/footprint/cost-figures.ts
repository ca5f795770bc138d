import { DEFAULT_SWEEP_EVERY } from '../../../lambda/core/settings/timing';
import { DAY, MINUTE } from '../../../lambda/core/time';
import { synthesize } from '../../../sim/engine';
import { costOf, MONTH } from '../prices';
import { type Figure, sum } from '../text';
import { IDLE_SERVICES, type IdleCost, idleCost, STOPS_MEASURED_FOR, stopCost } from './cost';
import { withRegion } from './region';

const LONGER_SWEEP_MINUTES = [15, 60];
const [FEW_STOPS, MANY_STOPS] = [10_000, 100_000];
/** A span of whole minutes does not hold exactly a tenth as many stops. */
const ROUNDING = 1.02;

const dollars = (value: number): string => `$${value.toFixed(2)}`;
const totalOf = ({ parts }: IdleCost): number => sum(Object.values(parts));
const withParts = (total: number, parts: Readonly<Record<string, number>>): string =>
  `${dollars(total)} (${Object.entries(parts)
    .map(([part, cost]) => `${part} ${dollars(cost)}`)
    .join(', ')})`;

async function idleWith(settings: Record<string, string>, sweepEvery = DEFAULT_SWEEP_EVERY): Promise<IdleCost> {
  return withRegion(await synthesize(settings), (region) => idleCost(region, sweepEvery));
}

export async function idleFigures(): Promise<Figure[]> {
  const usual = await idleWith({});
  const figures: Figure[] = [
    {
      name: `An idle Region of ${IDLE_SERVICES} services`,
      target: '$5 a month or less',
      measured: withParts(totalOf(usual), usual.parts),
      met: totalOf(usual) <= 5,
    },
    {
      name: 'The same with the dashboard off',
      measured: dollars(totalOf(await idleWith({ 'watchdog:dashboard': 'off' }))),
    },
    { name: 'The same with a second trail', measured: dollars(totalOf(usual) + usual.secondTrail) },
  ];
  for (const minutes of LONGER_SWEEP_MINUTES) {
    const cost = await idleWith({ 'watchdog:sweepEvery': `${minutes}m` }, minutes * MINUTE);
    figures.push({
      name: `The same with a \`sweepEvery\` of ${minutes}m`,
      measured: `${dollars(totalOf(cost))}; ${dollars(totalOf(cost) + cost.secondTrail)} with a second trail`,
    });
  }
  return figures;
}

export async function stopFigures(assembly: string): Promise<Figure[]> {
  const few = await withRegion(assembly, (region) => stopCost(region, FEW_STOPS));
  const many = await withRegion(assembly, (region) => stopCost(region, MANY_STOPS));
  const { sqsRequests, lambdaRequests, lambdaGbSeconds, readUnits, writeUnits, transitions, logBytes } = many.usage;
  const parts = {
    queue: costOf({ sqsRequests }),
    Lambda: costOf({ lambdaRequests, lambdaGbSeconds }),
    table: costOf({ readUnits, writeUnits }),
    logs: costOf({ logBytes }),
    transitions: costOf({ transitions }),
  };
  const [fewCost, manyCost] = [costOf(few.usage), costOf(many.usage)];
  const name = `A healthy service that stops ${MANY_STOPS.toLocaleString('en-US')} tasks a day`;
  return [
    {
      name: `${name}, scaled from ${STOPS_MEASURED_FOR / MINUTE} minutes with ${many.eventsAStop.toFixed(1)} events a stop`,
      measured: `a day: ${withParts(manyCost, parts)}; a month: ${dollars((manyCost * MONTH) / DAY)}`,
    },
    {
      name: `The same against ${FEW_STOPS.toLocaleString('en-US')} a day`,
      target: 'in proportion, or less',
      measured: `${(manyCost / fewCost).toFixed(1)} times (${dollars(fewCost)} and ${dollars(manyCost)} a day)`,
      met: manyCost / fewCost <= (MANY_STOPS / FEW_STOPS) * ROUNDING,
    },
  ];
}
