import { join } from 'node:path';
import { STSClient } from '@aws-sdk/client-sts';
import { main } from '../../cli/main';
import { awsPort } from '../../lambda/aws/aws-port';
import { type Duration, millis } from '../../sim/duration';
import type { Story } from '../../sim/story';
import { portAfter } from '../lambda/aws/model-port';
import { scratchFolder } from '../scratch';
import { SEALED } from './stage';

// A call that goes around the port finds no credentials and no AWS.
process.env = { ...SEALED };

const CALLER = { Account: '111122223333', Arn: 'arn:aws:iam::111122223333:user/ana' };

export const folder = scratchFolder();
let files = 0;
export const newPath = () => join(folder, `${files++}.jsonl`);

export async function command(...words: string[]) {
  const said = { stdout: '', stderr: '' };
  const spies = [
    // An ARN's account is compared with the caller's, which is the model's.
    jest.spyOn(STSClient.prototype, 'send').mockResolvedValue(CALLER as never),
    jest.spyOn(process.stdout, 'on').mockReturnThis(),
    jest.spyOn(process.stdout, 'write').mockImplementation((text) => {
      said.stdout += text;
      return true;
    }),
    jest.spyOn(process.stderr, 'write').mockImplementation((text) => {
      said.stderr += text;
      return true;
    }),
    jest.spyOn(console, 'error').mockImplementation((text) => {
      said.stderr += `${text}\n`;
    }),
  ];
  await main(words);
  for (const spy of spies) spy.mockRestore();
  const code = process.exitCode;
  process.exitCode = undefined;
  return { code, ...said };
}

export async function record(port, flags: string[] = [], path = newPath()) {
  jest.mocked(awsPort).mockReturnValue(port);
  const result = await command('wait', 'prod/web', '--region', 'us-east-1', '--record', path, ...flags);
  jest.mocked(awsPort).mockReset();
  return { path, result };
}

/** Waits from `after` the first deployment's end, while the story goes on. The replay of an answer must say the same. */
export async function waitOn(story: Story, flags: string[], after: Duration = '0s') {
  const { port } = portAfter(story);
  await port.sleep(millis(after));
  const startedAt = port.now();
  const { path, result } = await record(port, ['--interval', '1m', ...flags]);
  if (result.stdout)
    expect(await command('replay', path, ...flags.filter((flag) => flag === '--json'))).toEqual(result);
  return { result, minutes: (port.now() - startedAt) / 60_000 };
}
