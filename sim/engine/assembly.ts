import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Location } from '../contracts';
import { Stack, type Template } from './stack';

interface Artifact {
  readonly type: string;
  readonly environment?: string;
  readonly properties: { readonly templateFile: string; readonly stackName?: string };
}

/** Reads the stack that would be deployed in `location`'s Region. */
export function readStack(assembly: string, location: Location): Stack {
  const readJson = <T>(file: string): T => JSON.parse(readFileSync(join(assembly, file), 'utf8'));
  const { artifacts } = readJson<{ artifacts: Record<string, Artifact> }>('manifest.json');
  const stacks = Object.entries(artifacts).filter(([, { type }]) => type === 'aws:cloudformation:stack');
  const inRegion = (region: string) => stacks.find(([, { environment }]) => environment?.endsWith(`/${region}`));
  const found = inRegion(location.region) ?? inRegion('unknown-region');
  if (!found) throw new Error(`${assembly} has no stack for ${location.region}`);
  const [id, { properties }] = found;
  return new Stack(properties.stackName ?? id, readJson<Template>(properties.templateFile), location, assembly);
}
