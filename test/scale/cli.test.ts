import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { marshall } from '@aws-sdk/util-dynamodb';
import { COMMAND, start } from '../cli/stage';
import { report } from './report';
import { environmentOf, PEAK } from './stand-in';

const PAGE = 1000;
const HEAP_MB = 48;

/** About 1 KB, so that a page is DynamoDB's 1 MB and 100,000 are twice the heap. */
const record = (index: number) =>
  marshall({
    subjectType: 'service',
    cluster: 'prod',
    subject: `web-${index}`,
    watchId: `watch-${index}`,
    completedAt: '2026-01-15T00:00:00.000Z',
    result: 'succeeded',
    outcome: 'converged',
    alertsRaised: [],
    statusReason: String(index).padEnd(800, '.'),
  });

/** Exports `total` records from a DynamoDB that makes up each page as it is asked for. */
async function exportRecords(total: number, flags: string[]) {
  const server = createServer(async (request, response) => {
    const { ExclusiveStartKey } = (await json(request)) as { ExclusiveStartKey?: { next: { N: string } } };
    const from = Number(ExclusiveStartKey?.next.N ?? 0);
    const Items = Array.from({ length: PAGE }, (_, index) => record(from + index));
    response.end(
      JSON.stringify({ Items, LastEvaluatedKey: from + PAGE < total ? marshall({ next: from + PAGE }) : undefined }),
    );
  });
  const env = await environmentOf(server);
  const words = ['history', '--table', 'audit', '--since', '2026-01-01', '--until', '2026-01-31', ...flags];
  const child = spawn(process.execPath, [`--max-old-space-size=${HEAP_MB}`, '--import', PEAK, COMMAND, ...words], {
    env,
  });
  const closed = once(child, 'close');
  let [records, stderr] = [0, ''];
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  for await (const line of createInterface(child.stdout)) if (line.includes('watch-')) records++;
  const [code] = await closed;
  server.close();
  return { code, records, peakMb: Math.round(Number(stderr) / 1024) };
}

test.each([
  ['CSV', ['--csv']],
  ['JSON', ['--json']],
  ['a table', []],
])(`100,000 records export as %s within a heap of ${HEAP_MB} MB`, async (format, flags) => {
  const small = await exportRecords(10_000, flags);
  const large = await exportRecords(100_000, flags);
  report(`history as ${format}`, { 'peak MB for 10,000': small.peakMb, 'peak MB for 100,000': large.peakMb });
  expect(large).toMatchObject({ code: 0, records: 100_000 });
});

test('--help answers, and its time is reported', async () => {
  const times: number[] = [];
  for (let count = 0; count < 11; count++) {
    const from = performance.now();
    expect((await start(['--help']).result).code).toBe(0);
    times.push(Math.round(performance.now() - from));
  }
  times.sort((a, b) => a - b);
  report('--help', { 'median ms': times[5], 'fastest ms': times[0] });
});
