/** What the Check function takes to load, and to check a large service. */

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../../../lambda/core/time';
import type { CheckRequest, LoopPayload } from '../../../lambda/loop/payload';
import { AwsError } from '../../../sim/contracts';
import { Telling } from '../../../sim/story';
import { temporaryFolder } from '../../isolation';
import { median } from '../text';
import type { Region } from './region';
import { HandlerProcess, runFor, type Usage, withHandler } from './region';

const LOADS = 21;

/** Constructs each SDK client that the sources of Check import, and holds none of their commands. */
async function bundleOfClients(): Promise<string> {
  const { bundle } = await import('../../../scripts/build/bundles.mjs');
  const { inputs } = await bundle({ entryPoints: ['lambda/handlers/check.ts'], outdir: '.' });
  const sources = inputs.filter((path) => path.startsWith('lambda/')).map((path) => readFileSync(path, 'utf8'));
  const packages = new Map<string, string>();
  for (const [, names = '', from = ''] of sources.join('\n').matchAll(/import \{([^}]+)\} from '(@aws-sdk\/[^']+)'/g)) {
    for (const [name] of names.matchAll(/(?<!type )\b\w+Client\b/g)) packages.set(name, from);
  }
  const contents = [...packages].map(([name, from]) => {
    const make = name === 'DynamoDBDocumentClient' ? `${name}.from(new DynamoDBClient())` : `new ${name}()`;
    return `import { ${name} } from '${from}'; export const a${name} = ${make};`;
  });
  const { files } = await bundle({ stdin: { contents: contents.join('\n'), resolveDir: '.' }, outfile: 'clients.js' });
  return Object.values(files).join('');
}

async function loadOnce(region: Region, file?: string): Promise<number> {
  const handler = new HandlerProcess(region, 'Check', file);
  try {
    return (await handler.loaded()).cpuMs;
  } finally {
    handler.stop();
  }
}

/** Median CPU time to load each in a fresh process. They take turns, so that a busy machine slows both alike. */
export async function checkLoad(region: Region): Promise<{ checkMs: number; clientsMs: number }> {
  const file = join(temporaryFolder(), 'clients.js');
  writeFileSync(file, await bundleOfClients());
  const check: number[] = [];
  const clients: number[] = [];
  for (let round = 0; round < LOADS; round++) {
    check.push(await loadOnce(region));
    clients.push(await loadOnce(region, file));
  }
  return { checkMs: median(check), clientsMs: median(clients) };
}

const MOST_CHECKS = 60;

/** Stops each execution at its first check and keeps the request, so that no check runs inside the engine. */
function divertChecks({ engine, functionNamed }: Region): CheckRequest[] {
  const { arn, ref } = functionNamed('Check');
  const requests: CheckRequest[] = [];
  engine.intercept({
    before({ operation, input }) {
      if (operation !== 'Invoke' || ![arn, ref].includes(String(input.FunctionName))) return undefined;
      const request: CheckRequest = JSON.parse(String(input.Payload));
      requests.push(request);
      engine.stopExecution(request.executionId);
      return { error: new AwsError('ServiceException', 'The check runs in another process', 500) };
    },
  });
  return requests;
}

/** The most that any one check took. */
export interface CheckSize extends Usage {
  /** Virtual time for which the function ran. */
  readonly runningMs: number;
  /** To ECS. Their rate limits set the running time. */
  readonly calls: number;
}

/** One warm process makes every check of a stalled service whose whole source is protected, up to the stall alert. */
export async function checkSize(region: Region, tasks: number): Promise<CheckSize> {
  const { engine, ecs } = region;
  const diverted = divertChecks(region);
  const telling = new Telling(function* () {
    const fleet = ecs.runningService({ name: 'fleet', desired: tasks });
    for (const task of fleet.tasks) task.protect('12h');
    fleet.runShort({ of: 'capacity', room: tasks * 0.9 });
    yield fleet.deploy({ early: { percent: 90, cleanup: 'DEFERRED' } });
  }, ecs);
  while (telling.origin === undefined) await runFor(region, 10 * SECOND);
  await runFor(region, 10 * SECOND);

  return withHandler(region, 'Check', async (check) => {
    const { scheduler } = engine.surroundings;
    let request: CheckRequest | undefined;
    let [cpuMs, runningMs, calls] = [0, 0, 0];
    for (let checks = 1; checks <= MOST_CHECKS; checks++) {
      request = diverted.splice(0).at(-1) ?? request;
      if (!request) throw new Error('The deployment started no loop');
      const [startedAt, earlier] = [scheduler.now(), engine.calls.length];
      const { result, usage } = await check.invoke<LoopPayload>(request);
      cpuMs = Math.max(cpuMs, usage.cpuMs);
      runningMs = Math.max(runningMs, scheduler.now() - startedAt);
      calls = Math.max(calls, engine.calls.slice(earlier).filter(({ service }) => service === 'ecs').length);
      const alert = engine.published.find(({ attributes }) => attributes.kind === 'stall');
      if (alert?.attributes.cause === 'capacity') return { peakBytes: usage.peakBytes, cpuMs, runningMs, calls };
      if (alert) throw new Error(`The check misread the service: ${alert.subject}`);
      request = { ...request, loop: result };
      await runFor(region, result.waitSeconds * SECOND);
    }
    throw new Error(`${MOST_CHECKS} checks of a stalled service raised no stall alert`);
  });
}
