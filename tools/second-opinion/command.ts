// Deploys the stack on moto, plays scenarios through it, and fails if the embedded engine tells them otherwise.

import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { synthesize } from '../../sim/engine';
import { scenarioNamed } from '../../sim/scenarios';
import { play } from '../../sim/world';
import { passed } from '../isolation';
import { runTool } from '../run';
import { disagreements, factsOf } from './compare';
import { DeployedStack } from './deployed-stack';
import { createBucket, deletePlain, deployPlain, writeTemplate } from './plain-stack';
import { playOnMoto, type Stage } from './play-on-moto';
import { cdk, cfnLint, startMoto } from './programs';

const SCENARIOS = ['healthy-early-success', 'capacity-stall'];
const WITH_CHAT = {
  'watchdog:slackSecret': 'ecs-watchdog/slack',
  'watchdog:slackWorkspaceId': 'T0123ABCDEF',
  'watchdog:slackChannelId': 'C0123ABCDEF',
};
const WITH_KEY_AND_ROLLBACK = {
  'watchdog:topicKeyArn': 'arn:aws:kms:us-east-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab',
  'watchdog:rollback': 'on',
  'watchdog:rollbackRoles': 'app-*',
};

async function lint(python: string, home: string): Promise<void> {
  const templates = [await synthesize(), await synthesize(WITH_CHAT)].flatMap((assembly) =>
    readdirSync(assembly)
      .filter((name) => name.endsWith('.template.json'))
      .map((name) => join(assembly, name)),
  );
  assert.equal(templates.length, 2, 'Each assembly should have one template');
  const plain = await writeTemplate(join(home, 'linted'), { ...WITH_CHAT, ...WITH_KEY_AND_ROLLBACK });
  await cfnLint(python, [...templates, plain.template]);
  passed('cfn-lint, on the default template, the one with Slack and Amazon Q, and a plain one');
}

async function compare(name: string, stage: Stage): Promise<void> {
  const scenario = scenarioNamed(name);
  const embedded = await play(scenario);
  const moto = await playOnMoto(scenario, stage);
  const found = disagreements(embedded, moto);
  assert(found.length === 0, [`The engines disagree on ${name}:`, ...found].join('\n  '));
  assert.equal(moto.published.length, scenario.messages.length, `Neither engine sent the messages of ${name}`);
  assert(embedded.watches.length > 0, `Neither engine recorded a watch for ${name}`);
  passed(`${name}: ${moto.published.length} messages, and ${factsOf(moto).size} fields that agree`);
}

async function tryPlainTemplate(home: string, { world, bridge }: Omit<Stage, 'stack'>): Promise<void> {
  const written = await writeTemplate(join(home, 'plain'));
  const stack = new DeployedStack(await deployPlain(written, await createBucket(world.location)));
  passed('the plain template deploys with no bootstrap');
  await stack.subscribe();
  await compare('healthy-early-success', { world, bridge, stack });
  await deletePlain();
  assert(!(await stack.hasStateMachine()), 'Deleting the plain stack left the state machine');
}

async function main(): Promise<void> {
  const { python, home, world, bridge } = await startMoto();
  const { account, region } = world.location;

  await Promise.all([lint(python, home), tryPlainTemplate(home, { world, bridge })]);
  await cdk('bootstrap', `aws://${account}/${region}`);
  passed('cdk bootstrap');

  // The CLI writes locks and zips into the assembly that it deploys.
  const [app, outputsFile] = [join(home, 'assembly'), join(home, 'outputs.json')];
  cpSync(await synthesize(), app, { recursive: true });
  // moto loses the outputs of a stack that a change set creates.
  await cdk('deploy', '--method', 'direct', '--app', app, '--require-approval', 'never', '--outputs-file', outputsFile);
  const stack = new DeployedStack(Object.assign({}, ...Object.values(JSON.parse(readFileSync(outputsFile, 'utf8')))));
  assert(await stack.hasStateMachine(), 'cdk deploy made no state machine');
  passed('cdk deploy');

  await stack.subscribe();
  for (const name of SCENARIOS) await compare(name, { world, bridge, stack });

  const items = await stack.items();
  await cdk('destroy', '--app', app, '--force');
  assert(!(await stack.hasStateMachine()), 'cdk destroy left the state machine');
  assert.deepEqual(await stack.items().catch(String), items, 'The audit table did not outlive the stack');
  passed(`cdk destroy: the state machine is gone, and the table keeps its ${items.length} items`);
}

runTool(main);
