import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { context as projectContext } from '../../cdk.json';
import { EcsWatchdog, type EcsWatchdogProps } from '../../lib';
import { addStacks } from '../../lib/app';
import { checkWithNag } from '../../lib/nag';
import { scratchFolder } from '../scratch';

const scratch = scratchFolder();

export const newFolder = () => mkdtempSync(join(scratch, 'out-'));

export const newApp = (context = {}) => new App({ outdir: newFolder(), context: { ...projectContext, ...context } });

/** The construct in a user's stack. `props` may be a function that adds other constructs to that stack. */
export function consumer(props: EcsWatchdogProps | ((stack: Stack) => EcsWatchdogProps) = {}, region?: string) {
  const stack = new Stack(newApp(), 'Consumer', { env: { region } });
  return { stack, watchdog: new EcsWatchdog(stack, 'Watchdog', typeof props === 'function' ? props(stack) : props) };
}

export const templateWith = (...given: Parameters<typeof consumer>) => Template.fromStack(consumer(...given).stack);

/** Props as CDK context. */
export const prefixed = (props: object) =>
  Object.fromEntries(Object.entries(props).map(([name, value]) => [`watchdog:${name}`, value]));

/** The app of `cdk deploy`, with cdk-nag's checks. */
export function checkedApp(context = {}) {
  const app = newApp(context);
  const stacks = addStacks(app);
  checkWithNag(app, stacks);
  return { app, stacks };
}

export const propertiesOf = (template: Template, type: string) =>
  Object.values(template.findResources(type)).map((resource) => resource.Properties);

/** Writes intrinsic functions the way `Fn::Sub` does, but in angle brackets. */
export function flatten(value): string {
  if (typeof value === 'string') return value;
  if (value['Fn::Join']) return value['Fn::Join'][1].map(flatten).join(value['Fn::Join'][0]);
  return `<${(value.Ref ?? value['Fn::GetAtt'][0]).replace(/^Watchdog|[0-9A-F]{8}$/g, '')}>`;
}

/** Everything that a role may do, as sorted lines of "action resource". */
export function permissionsOf(template: Template, role: string) {
  return propertiesOf(template, 'AWS::IAM::Policy')
    .filter((policy) => policy.Roles.map(flatten).includes(`<${role}>`))
    .flatMap((policy) => policy.PolicyDocument.Statement)
    .flatMap(({ Action, Resource }) =>
      [Action].flat().flatMap((action) => [Resource].flat().map((resource) => `${action} ${flatten(resource)}`)),
    )
    .sort();
}

/** The properties of the rules that match events, by their construct's id. */
export function eventRulesOf(template: Template) {
  return Object.fromEntries(
    Object.entries(template.findResources('AWS::Events::Rule'))
      .filter(([, { Properties }]) => Properties.EventPattern)
      .map(([id, { Properties }]) => [flatten({ Ref: id }).slice(1, -1), Properties]),
  );
}

/** The settings that each function is given. */
export const handedOver = (template) =>
  propertiesOf(template, 'AWS::Lambda::Function').map((each) =>
    JSON.parse(each.Environment.Variables.WATCHDOG_SETTINGS),
  );
