/** Installs the package as a user would, from a tarball and from a git URL, each in an empty folder, and uses it. */

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { devDependencies, peerDependencies } from '../../package.json';
import { LOCAL_KEYS } from '../../sim/local-keys';
import { temporaryFolder } from '../../tools/isolation';

const ROOT = resolve(__dirname, '../..');
const scratch = temporaryFolder();

/** `npm run` puts the checkout's tools on the path and its own state in the environment. A user has neither. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(AWS_|NODE_PATH$|npm_(?!config_)|npm_config_local_prefix$)/.test(name),
    ),
  ),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.endsWith(join('node_modules', '.bin')))
    .join(delimiter),
  ...LOCAL_KEYS,
  CDK_DOCKER: join(scratch, 'no-docker'),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

function run(cwd: string, command: string, ...words: string[]) {
  const { status, stdout, stderr, error } = spawnSync(command, words, { cwd, env, encoding: 'utf8' });
  assert.equal(status, 0, `${command} ${words.join(' ')} failed in ${cwd}\n${error ?? ''}${stdout}${stderr}`);
  return stdout;
}

function checkContents(folder: string) {
  const installed = Object.keys(JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8')).packages);
  assert.deepEqual(
    installed.filter((path) => /\/(esbuild|tsx|cdk-nag|zod|@aws-sdk\/.*)$/.test(path)),
    [],
  );
  const shipped = (path: string) => join(folder, 'node_modules/ecs-watchdog', path);
  assert.ok(existsSync(shipped('docs/runbook.md')));
  assert.ok(existsSync(shipped('CHANGELOG.md')));
  assert.ok(existsSync(shipped('terraform/main.tf')));
  assert.ok(existsSync(shipped('bundles/check/THIRD-PARTY-NOTICES.txt')));
  assert.match(readFileSync(shipped('dist/THIRD-PARTY-NOTICES.txt'), 'utf8'), /@aws-sdk\/client-ecs/);
}

function checkConstruct(folder: string) {
  const tsc = (...words: string[]) =>
    run(folder, 'node', join(ROOT, 'node_modules/typescript/bin/tsc'), '--strict', '--module', 'node16', ...words);
  // One app for `require` and one for `import`.
  for (const name of ['app.cts', 'app.mts']) copyFileSync(join(__dirname, 'consumer/app.ts'), join(folder, name));
  // skipLibCheck, which most apps set, would hide an import that does not resolve.
  const types = join(folder, 'node_modules/ecs-watchdog/dist/types');
  const declarations = readdirSync(types, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.d.ts'),
  );
  const imported = declarations.flatMap(
    (file) => readFileSync(join(types, file), 'utf8').match(/(?<=(from |import\()['"])[^.'"][^/'"]*/g) ?? [],
  );
  assert.deepEqual([...new Set(imported)].sort(), Object.keys(peerDependencies));
  tsc('--skipLibCheck', 'app.cts', 'app.mts');

  for (const app of ['app.cjs', 'app.mjs']) {
    const assembly = join(folder, 'cdk.out');
    rmSync(assembly, { recursive: true, force: true });
    run(folder, 'node', app);
    const { Outputs } = JSON.parse(readFileSync(join(assembly, 'Platform.template.json'), 'utf8'));
    assert.deepEqual(Object.keys(Outputs), [
      'AuditTableName',
      'AlertTopicArn',
      'StateMachineArn',
      'ReceiversWithSecrets',
    ]);
    const staged = readdirSync(assembly).filter((name) => existsSync(join(assembly, name, 'index.js')));
    // Rollback and Forward exist only where a setting asks for them.
    const bundles = readdirSync(join(folder, 'node_modules/ecs-watchdog/bundles'));
    assert.equal(staged.length, bundles.filter((name) => !['rollback', 'forward'].includes(name)).length);
  }
}

function checkCommand(folder: string) {
  const files = () => readdirSync(join(folder, 'node_modules/ecs-watchdog'), { recursive: true });
  const before = files();
  const command = (...words: string[]) => run(folder, 'npx', '--no', '--', 'ecs-watchdog', ...words);
  // The README's forms, which have no `--`.
  assert.match(run(folder, 'npx', '--no', 'ecs-watchdog', 'help'), /Usage: ecs-watchdog/);
  assert.match(run(folder, 'npx', '--no', 'ecs-watchdog', 'status', '--help'), /Usage: ecs-watchdog status/);
  assert.match(command('demo'), /\[CRITICAL\].*\[RESOLVED\].*5\. The record/s);
  assert.match(command('demo', 'healthy-early-success'), /outcome +converged/);
  const { template, zipKeys } = JSON.parse(command('template', '--bucket', 'zips', '--output', 'plain', '--json'));
  assert.doesNotMatch(readFileSync(join(folder, template), 'utf8'), /cdk|bootstrap/i);
  assert.equal(zipKeys.length, 4);
  assert.deepEqual(readdirSync(join(folder, 'plain')).sort(), [...zipKeys, 'ecs-watchdog.template.json']);
  assert.deepEqual(files(), before, 'The command wrote inside node_modules, which may be read-only');
}

function checkInstall(name: string, source: string, versionOf: (peer: string) => string) {
  const folder = join(scratch, name);
  const peers = Object.keys(peerDependencies).map((peer) => `${peer}@${versionOf(peer)}`);
  console.log(`From ${name}, with ${peers.join(' and ')}`);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  run(folder, 'npm', 'install', source, ...peers);
  for (const check of [checkContents, checkConstruct, checkCommand]) check(folder);
  console.log('  ok: contents, types, require, import, synth, --help, demo, template');
}

assert.doesNotMatch(
  readFileSync(join(ROOT, 'package-lock.json'), 'utf8'),
  /"resolved":/,
  'The lockfile names a registry',
);
const [{ filename }] = JSON.parse(run(ROOT, 'npm', 'pack', '--json', '--pack-destination', scratch));
// Between them, the two installs try both ends of the peers' ranges.
checkInstall('tarball', join(scratch, filename), (peer) => peerDependencies[peer].replace('^', ''));
const head = run(ROOT, 'git', 'rev-parse', 'HEAD').trim();
checkInstall('git', `git+${pathToFileURL(ROOT)}#${head}`, (peer) => devDependencies[peer]);
