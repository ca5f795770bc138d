/** What the watchdog takes up when nothing is wrong, and at ten times the usual size. */

import { statSync } from 'node:fs';
import { DEFAULT_SWEEP_EVERY } from '../../../lambda/core/settings/timing';
import { DAY, MINUTE } from '../../../lambda/core/time';
import { synthesize } from '../../../sim/engine';
import { costOf, MONTH } from '../prices';
import { type Figure, figureTable, type Report, sum } from '../text';
import { checkLoad, checkSize } from './check';
import { IDLE_SERVICES, type IdleCost, idleCost, STOPS_MEASURED_FOR, stopCost } from './cost';
import { bundleOf, withRegion } from './region';
import { type Pass, sweepPasses } from './sweep-pass';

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

async function idleFigures(): Promise<Figure[]> {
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

async function stopFigures(assembly: string): Promise<Figure[]> {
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

const KB = 1e3;
const MB = 1e6;
const GROWTH = 10;
const FEW_TASKS = 500;
const FEW_SERVICES = 1000;

const whole = (value: number): string => Math.round(value).toLocaleString('en-US');
const seconds = (milliseconds: number): string => `${(milliseconds / 1000).toFixed(1)} s`;
const megabytes = (bytes: number): string => `${whole(bytes / MB)} MB`;
const bothSizes = (few: number): string => `${whole(few)} and ${whole(few * GROWTH)}`;

const MEASURES: readonly (readonly [name: string, key: keyof Pass, format: (value: number) => string])[] = [
  ['calls', 'calls', whole],
  ['running time', 'runningMs', seconds],
  ['CPU time', 'cpuMs', seconds],
  ['memory', 'peakBytes', megabytes],
];

function growthFigures(what: string, few: Partial<Pass>, many: Partial<Pass>): Figure[] {
  return MEASURES.flatMap(([name, key, format]) => {
    const [less, more] = [few[key], many[key]];
    if (less === undefined || more === undefined) return [];
    return {
      name: `${what}: ${name}`,
      target: `grows ${GROWTH} times or less`,
      measured: `${(more / less).toFixed(2)} times (${format(less)} and ${format(more)})`,
      met: more / less <= GROWTH,
    };
  });
}

async function checkFigures(assembly: string): Promise<Figure[]> {
  const { size } = await withRegion(assembly, async (region) => statSync(bundleOf(region, 'Check')));
  const { checkMs, clientsMs } = await withRegion(assembly, checkLoad);
  const few = await withRegion(assembly, (region) => checkSize(region, FEW_TASKS));
  const many = await withRegion(assembly, (region) => checkSize(region, FEW_TASKS * GROWTH));
  return [
    { name: 'Check: bundle', target: '700 KB or less', measured: `${whole(size / KB)} KB`, met: size <= 700 * KB },
    {
      name: 'Check: load time, against its SDK clients alone',
      target: '1.3 times or less',
      measured: `${(checkMs / clientsMs).toFixed(2)} times (${whole(checkMs)} ms and ${whole(clientsMs)} ms of CPU)`,
      met: checkMs <= 1.3 * clientsMs,
    },
    {
      name: `Check: memory with a ${whole(FEW_TASKS * GROWTH)}-task service`,
      target: 'under 200 MB',
      measured: megabytes(many.peakBytes),
      met: many.peakBytes < 200 * MB,
    },
    ...growthFigures(`Largest check of ${bothSizes(FEW_TASKS)} tasks`, few, many),
  ];
}

async function sweepFigures(assembly: string): Promise<Figure[]> {
  const few = await withRegion(assembly, (region) => sweepPasses(region, FEW_SERVICES));
  const many = await withRegion(assembly, (region) => sweepPasses(region, FEW_SERVICES * GROWTH));
  return [
    ...growthFigures(`First sweep of ${bothSizes(FEW_SERVICES)} services`, few.first, many.first),
    ...growthFigures(`Steady sweep of ${bothSizes(FEW_SERVICES)} services`, few.steady, many.steady),
  ];
}

export async function footprint(): Promise<Report> {
  const assembly = await synthesize();
  const figures = [
    ...(await idleFigures()),
    ...(await stopFigures(assembly)),
    ...(await checkFigures(assembly)),
    ...(await sweepFigures(assembly)),
  ];
  return { text: figureTable(figures), isRight: true };
}
