/** Deploys the plain template on moto with a user's own tools: `terraform` for the module, `aws` for the printed commands. */

import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { CloudFormationClient, ListStackResourcesCommand } from '@aws-sdk/client-cloudformation';
import { installAwsCli, installFromCondaForge } from '../conda';
import { passed, run } from '../isolation';
import { runTool } from '../run';
import { createBucket, writeTemplate } from '../second-opinion/plain-stack';
import { startMoto } from '../second-opinion/programs';

const MODULE = join(__dirname, '..', '..', 'terraform');
const PROVIDER_VERSION = '6.46.0';

/** Gives a temporary home, from which only a new moto with the bucket can be reached. */
async function emptyAccount(): Promise<string> {
  const { home, world } = await startMoto();
  await createBucket(world.location);
  return home;
}

async function countFunctions(): Promise<number> {
  const listing = new ListStackResourcesCommand({ StackName: 'EcsWatchdog' });
  const { StackResourceSummaries = [] } = await new CloudFormationClient().send(listing);
  return StackResourceSummaries.filter(({ ResourceType }) => ResourceType === 'AWS::Lambda::Function').length;
}

async function printedCommands(): Promise<void> {
  const programs = installAwsCli();
  const home = await emptyAccount();
  process.env.PATH = [programs, process.env.PATH].join(delimiter);
  const { commands, zipKeys } = await writeTemplate(join(home, "the team's $HOME files"));
  await run('sh', ['-ec', commands.join('\n')]);
  assert.equal(await countFunctions(), zipKeys.length);
  passed(`the ${commands.length} printed commands deploy the stack`);
}

/** conda-forge files the provider under Terraform's registry, and OpenTofu looks for it under its own. */
function mirrorProvider(programs: string, mirror: string): void {
  const provider = join('hashicorp', 'aws', PROVIDER_VERSION);
  const from = join(programs, '..', 'plugins', 'registry.terraform.io', provider);
  const to = join(mirror, 'registry.opentofu.org', provider);
  mkdirSync(to, { recursive: true });
  for (const platform of readdirSync(from)) symlinkSync(join(from, platform), join(to, platform));
}

async function terraformModule(): Promise<void> {
  const packages = ['opentofu=1.11.5', `terraform-provider-aws=${PROVIDER_VERSION}`];
  const programs = installFromCondaForge('opentofu', 'OpenTofu and the AWS provider', packages);
  const home = await emptyAccount();
  const tofu = (...words: string[]): Promise<string> => run(join(programs, 'tofu'), words);
  mirrorProvider(programs, join(home, 'mirror'));
  const { zipKeys, templateKey } = await writeTemplate(join(home, 'out'));
  const root = {
    provider: { aws: { s3_use_path_style: true, skip_metadata_api_check: true } },
    module: { watchdog: { source: MODULE, template_dir: 'out' } },
    output: { table: { value: `\${module.watchdog.audit_table_name}` } },
  };
  writeFileSync(join(home, 'main.tf.json'), JSON.stringify(root));

  await tofu('fmt', '-check', '-diff', MODULE);
  await tofu('init', '-plugin-dir=mirror');
  await tofu('validate');
  passed('tofu fmt and validate');

  await tofu('apply', '-auto-approve');
  assert.equal(await countFunctions(), zipKeys.length);
  assert.match(await tofu('output', '-raw', 'table'), /AuditTable/);
  assert((await tofu('state', 'list')).includes(templateKey), 'The module and the command name the template apart');
  passed('tofu apply');
}

runTool(([tool]) => (tool === 'terraform' ? terraformModule() : printedCommands()));
