import { DEFAULT_SWEEP_EVERY } from '../../../lambda/core/settings/timing';
import { SWEEP_ITEM, type SweepProgress } from '../../../lambda/core/sweep-progress';
import { bodyText } from '../../../sim/engine/item-body';
import { addIdleServices, type Region, type Usage, withHandler } from './region';

const SERVICES_A_CLUSTER = 250;

/** One visit to every service, which may take several runs of the function. */
export interface Pass extends Usage {
  readonly calls: number;
  /** Virtual time for which the function ran. */
  readonly runningMs: number;
}

export interface Passes {
  /** The table is empty, so each service is noted. */
  readonly first: Pass;
  readonly steady: Pass;
}

function fullPass(region: Region, services: number): Promise<Pass> {
  const { engine } = region;
  const { scheduler } = engine.surroundings;
  return withHandler(region, 'Sweep', async (sweep) => {
    const pass = { calls: 0, runningMs: 0, cpuMs: 0, peakBytes: 0 };
    let described = 0;
    let progress: SweepProgress | undefined;
    const stopCounting = engine.intercept({
      before({ operation, input }) {
        pass.calls++;
        if (operation === 'DescribeServices') described += (input.services as string[]).length;
        const item = input.Item as Record<string, { S: string }> | undefined;
        if (item?.sk?.S === SWEEP_ITEM && item.body) progress = JSON.parse(bodyText(item) ?? '');
        return undefined;
      },
    });
    do {
      const startedAt = scheduler.now();
      const { usage } = await sweep.invoke({});
      if (progress?.failures.length) throw new Error(`The sweep failed on ${progress.failures.join(', ')}`);
      pass.runningMs += scheduler.now() - startedAt;
      pass.cpuMs += usage.cpuMs;
      pass.peakBytes = usage.peakBytes;
      await engine.runUntil(startedAt + DEFAULT_SWEEP_EVERY);
    } while (progress?.position);
    stopCounting();
    if (described < services) throw new Error(`A pass described ${described} of ${services} services`);
    return pass;
  });
}

export async function sweepPasses(region: Region, services: number): Promise<Passes> {
  addIdleServices(region, services, SERVICES_A_CLUSTER);
  return { first: await fullPass(region, services), steady: await fullPass(region, services) };
}
