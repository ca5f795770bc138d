import { readFileSync } from 'node:fs';
import { DynamoDBClient, QueryCommand } from '@aws-sdk/client-dynamodb';
import { DEFAULT_START } from '../../sim/defaults';
import { scenarioNamed } from '../../sim/scenarios';
import { sharedStage } from '../cli/stage';
import { clientConfigOf } from './helpers';

const queries = readFileSync('docs/reference.md', 'utf8').match(/aws dynamodb query[^`]+/g);
const flag = (command, name) => new RegExp(`--${name} (?:'([^']*)'|(\\S+))`).exec(command)?.slice(1).find(Boolean);

const local = sharedStage({ pasts: [{ ...scenarioNamed('ordinary-deployment'), lasts: '7m' }], now: DEFAULT_START });

test('each query in the manual finds what it says in a table that the stack has filled', async () => {
  const { engine } = local;
  const client = new DynamoDBClient(clientConfigOf(engine));

  const { watchId } = (await engine.scanTable()).find(({ type }) => type === 'watch');

  const found = [];
  for (const command of queries) {
    const { Items } = await client.send(
      new QueryCommand({
        TableName: engine.outputs.AuditTableName,
        IndexName: flag(command, 'index-name'),
        KeyConditionExpression: flag(command, 'key-condition-expression'),
        ExpressionAttributeNames: JSON.parse(flag(command, 'expression-attribute-names') ?? 'null') ?? undefined,
        ExpressionAttributeValues: JSON.parse(
          flag(command, 'expression-attribute-values').replace('WATCH_ID', watchId),
        ),
      }),
    );
    found.push([...new Set(Items.map(({ type }) => type.S))]);
  }
  client.destroy();
  expect(found).toEqual([['watch'], ['watch'], ['watch'], ['timeline']]);
});
