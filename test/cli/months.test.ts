import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import { watchedSubjects } from '../../cli/audit';
import { collect, first } from '../../cli/iterables';

/** Each of these months has two pages. Every query that is waiting is answered in one round. */
function tableWith(months: string[]) {
  jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2027-01-15'));
  const asked = { queries: 0, rounds: 0 };
  let round: Promise<void> | undefined;
  const client = DynamoDBDocumentClient.from(new DynamoDBClient({ region: 'us-east-1' }));
  jest.spyOn(client, 'send').mockImplementation(async ({ input }) => {
    const [month, isLast] = [input.ExpressionAttributeValues[':month'], !!input.ExclusiveStartKey];
    asked.queries++;
    round ??= new Promise(setImmediate).then(() => {
      asked.rounds++;
      round = undefined;
    });
    await round;
    if (!months.includes(month)) return {};
    return { Items: [{ subject: `${month} ${isLast ? 2 : 1}` }], LastEvaluatedKey: isLast ? undefined : { month } };
  });
  return { table: { client, name: 'audit' }, asked };
}
afterEach(() => jest.restoreAllMocks());

test('empty months are crossed in few rounds, and the order is kept', async () => {
  const months = ['2027-01', '2024-03', '2024-02', '2015-04'];
  const { table, asked } = tableWith(months);
  const names = (await collect(watchedSubjects(table))).map(({ name }) => name);
  expect(names).toEqual(months.flatMap((month) => [`${month} 1`, `${month} 2`]));
  expect(asked.rounds).toBeLessThan(35);
});

test('the newest watch costs one query', async () => {
  const { table, asked } = tableWith(['2027-01', '2026-12']);
  await first(watchedSubjects(table));
  expect(asked.queries).toBe(1);
});
