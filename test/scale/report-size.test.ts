import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { marshall } from '@aws-sdk/util-dynamodb';
import { COMMAND } from '../cli/stage';
import { report } from './report';
import { environmentOf, PEAK } from './stand-in';

const [RECORDS, SERVICES, PAGE] = [100_000, 10_000, 1000];
const END = Date.UTC(2026, 0, 31);

const record = (index: number) =>
  marshall({
    subjectType: 'service',
    cluster: 'prod',
    subject: `web-${index % SERVICES}`,
    team: `team-${index % 200}`,
    watchId: `watch-${index}`,
    completedAt: new Date(END - index * 20_000).toISOString(),
    closedAt: new Date(END - index * 20_000 + 600_000).toISOString(),
    result: 'succeeded',
    outcome: 'converged',
    verdict: index % 7 === 0 ? 'bad' : 'good',
    unprotectedSeconds: index % 300,
    alertsRaised: [],
    statusReason: String(index).padEnd(700, '.'),
  });

const TIMELINE = Array.from({ length: 20 }, (_, step) =>
  marshall({
    entry: 'counts',
    at: new Date(END + step * 30_000).toISOString(),
    text: '',
    desired: 20,
    targetReady: step,
  }),
);

test('a report of 100,000 records counts them all, reads few timelines and is under 5 MB', async () => {
  let timelines = 0;
  const server = createServer(async (request, response) => {
    const query = (await json(request)) as { IndexName?: string; ExclusiveStartKey?: { next: { N: string } } };
    if (!query.IndexName) {
      timelines += 1;
      return void response.end(JSON.stringify({ Items: TIMELINE }));
    }
    const from = Number(query.ExclusiveStartKey?.next.N ?? 0);
    const Items = Array.from({ length: PAGE }, (_, index) => record(from + index));
    const LastEvaluatedKey = from + PAGE < RECORDS ? marshall({ next: from + PAGE }) : undefined;
    response.end(JSON.stringify({ Items, LastEvaluatedKey }));
  });
  const env = await environmentOf(server);
  const words = ['report', '--table', 'audit', '--since', '2026-01-01', '--until', '2026-01-31', '-o', '-'];
  const started = Date.now();
  const child = spawn(process.execPath, ['--import', PEAK, COMMAND, ...words], { env });
  const [page, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  server.close();

  const bytes = Buffer.byteLength(page);
  report('report of 100,000 records', {
    bytes,
    seconds: (Date.now() - started) / 1000,
    'peak MB': Math.round(Number(stderr) / 1024),
    timelines,
  });
  expect(code).toBe(0);
  expect(bytes).toBeLessThan(5_000_000);
  expect(timelines).toBeLessThanOrEqual(800);
  expect(page).toContain('14,286 of 100,000 judged');
  expect(page).toContain('the charts of 99,600 of 100,000 watches (13,986 that went badly)');
});
