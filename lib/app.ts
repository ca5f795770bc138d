import type { App } from 'aws-cdk-lib';
import { settingsFromContext } from './settings/from-context';
import { keyRegion } from './settings/topic-key';
import { EcsWatchdogStack } from './stack';

/** Adds the stacks that the app's context asks for. `cliRegion` is where the CDK CLI deploys by default. */
export function addStacks(app: App, cliRegion?: string): EcsWatchdogStack[] {
  const { stackName, regions, topicKeyArns, props } = settingsFromContext(app.node.getAllContext(), cliRegion);
  const addStack = (id: string, region: string | undefined): EcsWatchdogStack =>
    new EcsWatchdogStack(app, id, {
      stackName,
      env: { region },
      watchdog: props,
      topicKeyArn: topicKeyArns.find((arn) => keyRegion(arn) === region),
    });
  if (regions.length > 0) return regions.map((region) => addStack(`${stackName}-${region}`, region));
  // A key ties the stack to its Region. Without one, the template can be deployed anywhere.
  return [addStack(stackName, topicKeyArns.map(keyRegion)[0])];
}
