import { statSync } from 'node:fs';
import type { Figure } from '../text';
import { checkLoad, checkSize } from './check';
import { bundleOf, withRegion } from './region';
import { type Pass, sweepPasses } from './sweep-pass';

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

export async function checkFigures(assembly: string): Promise<Figure[]> {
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

export async function sweepFigures(assembly: string): Promise<Figure[]> {
  const few = await withRegion(assembly, (region) => sweepPasses(region, FEW_SERVICES));
  const many = await withRegion(assembly, (region) => sweepPasses(region, FEW_SERVICES * GROWTH));
  return [
    ...growthFigures(`First sweep of ${bothSizes(FEW_SERVICES)} services`, few.first, many.first),
    ...growthFigures(`Steady sweep of ${bothSizes(FEW_SERVICES)} services`, few.steady, many.steady),
  ];
}
