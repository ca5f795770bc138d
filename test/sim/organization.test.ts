import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { DynamoDBClient, GetItemCommand } from '@aws-sdk/client-dynamodb';
import { AssumeRoleCommand, GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import type { Member } from '../../sim/organization/members';
import { Organization } from '../../sim/organization/organization';

const id = (index: number) => String(100_000_000_000 + index);
const trust = (AWS: string) => ({ Statement: [{ Effect: 'Allow', Principal: { AWS }, Action: 'sts:AssumeRole' }] });
const policy = { Statement: [{ Effect: 'Allow', Action: 'cloudformation:DescribeStacks', Resource: '*' }] };
const SPECIAL: Record<number, Partial<Member>> = {
  1: { roles: { Reader: { trust: trust(`arn:aws:iam::${id(0)}:root`), policy } } },
  2: { roles: { Reader: { trust: trust(id(9)), policy } } },
  3: { state: 'CLOSED' },
};
const MEMBERS = Array.from({ length: 4 }, (_, index) => ({ id: id(index), name: `a${index}`, ...SPECIAL[index] }));

let organization: Organization;
beforeEach(async () => {
  organization = await Organization.start(MEMBERS);
});
afterEach(async () => {
  await organization.stop();
  expect(organization.violations).toEqual([]);
});

const config = (credentials = organization.keysOf(id(0)), region = 'us-east-1') => ({
  endpoint: organization.endpoint,
  region,
  credentials,
  maxAttempts: 1,
});
const stackOf = (...args: Parameters<typeof config>) =>
  new CloudFormationClient(config(...args)).send(new DescribeStacksCommand({ StackName: 'EcsWatchdog' }));

async function assume(account: string, role = 'Reader') {
  const { Credentials } = await new STSClient(config()).send(
    new AssumeRoleCommand({ RoleArn: `arn:aws:iam::${account}:role/${role}`, RoleSessionName: 'test' }),
  );
  return { accessKeyId: String(Credentials?.AccessKeyId), secretAccessKey: 'local' };
}

test.each([
  ['does not exist', id(1), 'Other'],
  ['trusts another account', id(2), 'Reader'],
  ['is in a closed account', id(3), 'Reader'],
  ['is in no account', id(99), 'Reader'],
])('a role that %s is refused', async (_, account, role) => {
  await expect(assume(account, role)).rejects.toMatchObject({ name: 'AccessDenied' });
});

test("keys choose the account, the signature the Region, and a role's policy holds", async () => {
  const site = await organization.addStillStack(id(1), 'eu-west-1');
  await site.put([{ pk: 'a', sk: 'b', body: new Uint8Array([1]) }]);
  const keys = await assume(id(1));
  expect(await new STSClient(config(keys)).send(new GetCallerIdentityCommand({}))).toMatchObject({ Account: id(1) });
  expect((await stackOf(keys, 'eu-west-1')).Stacks).toHaveLength(1);
  await expect(stackOf(keys, 'us-east-1')).rejects.toThrow('does not exist');
  await expect(stackOf(undefined, 'eu-west-1')).rejects.toThrow('does not exist');

  const get = (credentials) =>
    new DynamoDBClient(config(credentials, 'eu-west-1')).send(
      new GetItemCommand({ TableName: site.outputs.AuditTableName, Key: { pk: { S: 'a' }, sk: { S: 'b' } } }),
    );
  await expect(get(keys)).rejects.toThrow('not authorized to perform: dynamodb:GetItem');
  expect([...((await get(organization.keysOf(id(1)))).Item?.body?.B ?? [])]).toEqual([1]);

  organization.setTrouble(id(1), 'eu-west-1', 'denied');
  await expect(stackOf(keys, 'eu-west-1')).rejects.toMatchObject({ name: 'AccessDenied' });
});
