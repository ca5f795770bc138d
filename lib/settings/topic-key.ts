import { SETTING_PREFIX } from '../../lambda/core/names';

export function keyRegion(keyArn: string): string | undefined {
  return keyArn.split(':')[3];
}

/** SNS can use only a key of its own Region, and finds that out at the first alert, long after the deploy. */
export function keyPerRegionProblems(keyArns: readonly string[], regions: readonly string[]): string[] {
  if (keyArns.length === 0) return [];
  const setting = `${SETTING_PREFIX}topicKeyArn`;
  const expected = `Expected one key in each Region of the deployment (${regions.join(', ')}), which ${SETTING_PREFIX}regions sets.`;
  const isOneEach =
    keyArns.length === regions.length && regions.every((region) => keyArns.some((arn) => keyRegion(arn) === region));
  return isOneEach ? [] : [`${setting} is '${keyArns.join(', ')}'. ${expected}`];
}
