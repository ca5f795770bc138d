/** Checks the manual's workflow with actionlint. It knows the inputs and outputs only of a local action, so ours is made one. */

import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { installFromCondaForge } from './conda';
import { temporaryFolder } from './isolation';

const ROOT = join(__dirname, '..');
const OUR_ACTION = 'YOUR-ORG/ecs-watchdog@COMMIT';

const workflow = readFileSync(join(ROOT, 'docs/examples/deploy.yml'), 'utf8');
if (!workflow.includes(OUR_ACTION)) throw new Error(`The example does not use ${OUR_ACTION}`);
const programs = installFromCondaForge('actionlint', 'actionlint', ['actionlint=1.7.12', 'shellcheck=0.11.0']);
const project = temporaryFolder();
for (const folder of ['.git', '.github/workflows']) mkdirSync(join(project, folder), { recursive: true });
for (const path of ['action.yml', 'action']) cpSync(join(ROOT, path), join(project, path), { recursive: true });
writeFileSync(join(project, '.github/workflows/deploy.yml'), workflow.replace(OUR_ACTION, './'));
const env = { ...process.env, PATH: `${programs}${delimiter}${process.env.PATH}` };
process.exitCode = spawnSync(join(programs, 'actionlint'), { cwd: project, env, stdio: 'inherit' }).status ?? 1;
