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
      watchdog: { ...props, amazonQRegions: regions },
      topicKeyArn: topicKeyArns.find((arn) => keyRegion(arn) === region),
    });
  // A key ties the stack to its Region. Without one, the template can be deployed anywhere.
  if (regions.length === 0) return [addStack(stackName, topicKeyArns.map(keyRegion)[0])];

  const stacks = regions.map((region) => addStack(`${stackName}-${region}`, region));
  const [first, ...others] = stacks;
  if (props.slackChannelId !== undefined) {
    for (const other of others) first?.addStackDependency(other, 'Amazon Q subscribes to its topic');
  }
  return stacks;
}
