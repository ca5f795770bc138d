import { Duration, Token } from 'aws-cdk-lib';
import type { EcsWatchdogProps } from '../props';
import { SettingsError } from './error';
import { readSettings } from './read';
import { PROP_SETTINGS, type Settings } from './table';
import { keyRegion } from './topic-key';

function durationAsText(value: unknown): unknown {
  if (!(value instanceof Duration)) return value;
  return value.isUnresolved() ? 'a Duration that is not known until deployment' : `${value.toMilliseconds() / 1000}s`;
}

function keyRegionProblems({ topicKey }: Settings, region: string): string[] {
  const found = topicKey && !Token.isUnresolved(topicKey.keyArn) ? keyRegion(topicKey.keyArn) : topicKey?.env.region;
  if (found === undefined || Token.isUnresolved(found) || Token.isUnresolved(region) || found === region) return [];
  return [`topicKey is a key in ${found}. Expected a key in the stack's Region, ${region}.`];
}

export function settingsFromProps(props: EcsWatchdogProps, region: string): Settings {
  const entries = Object.entries(props).map(([key, value]) => [key, durationAsText(value)] as const);
  const { settings, problems } = readSettings(PROP_SETTINGS, entries, '');
  const allProblems = [...problems, ...keyRegionProblems(settings, region)];
  if (allProblems.length > 0) throw new SettingsError(allProblems);
  return settings;
}
