import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { bodyOf } from '../../lambda/store/table';
import { FUNCTION_ENDPOINT } from '../../sim/engine/resource-types';
import { stalledAccount, UPGRADE_AT } from './stage';

const CHAT_QUEUE = `${FUNCTION_ENDPOINT}/111122223333/EcsWatchdog-WatchdogChatQueue39DFE227.fifo`;
const VERSIONS = readdirSync(join(__dirname, 'fixtures')).flatMap(
  (name) => /^version-(\d+)\.jsonl$/.exec(name)?.slice(1).map(Number) ?? [],
);

/** Only ECS's random ids are replaced, so that a change to the model needs no change to a fixture. */
function readFixture(version, ids) {
  const [header, ...rest] = readFileSync(join(__dirname, `fixtures/version-${version}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  const renamed = (text) => JSON.parse(header).ids.reduce((sum, id, index) => sum.replaceAll(id, ids[index]), text);
  const lines = rest.map((line) => JSON.parse(renamed(line)));
  const binary = ({ base64 }) => gzipSync(renamed(gunzipSync(Buffer.from(base64, 'base64')).toString()));
  return {
    items: lines.flatMap(({ item }) => (item?.body?.base64 ? { ...item, body: binary(item.body) } : (item ?? []))),
    chat: lines.flatMap(({ chat }) => chat ?? []),
  };
}

const ofType = (items, wanted) => items.filter(({ type }) => type === wanted);
const labelOf = ({ alertId, state }) => `${alertId} ${state}`;
const owedToSns = (item) =>
  bodyOf(item).outbox.items.flatMap(({ effect, pending }) => (pending.includes('sns') ? effect.message : []));

describe.each(VERSIONS)('what format version %i stored in the middle of three stalls', (version) => {
  const run = {};
  const stored = (name) => ofType(run.items, 'state').find(({ pk }) => pk === `service#prod/${name}`);

  beforeAll(async () => {
    const { engine, slack, services, ids, clientConfig, runTo, put, stop } = await stalledAccount({
      hearsEvents: false,
    });
    const sqs = new SQSClient(clientConfig);
    try {
      await runTo(UPGRADE_AT);
      const { items, chat } = readFixture(version, ids);
      for (const item of items) await put(item);
      for (const [index, { body, groupId }] of chat.entries()) {
        await sqs.send(
          new SendMessageCommand({
            QueueUrl: CHAT_QUEUE,
            MessageBody: body,
            MessageGroupId: groupId,
            MessageDeduplicationId: `${index}`,
          }),
        );
      }
      engine.resumeSchedules();
      await runTo('2h20m');
      for (const service of services) service.endShortage();
      await runTo('3h');
      Object.assign(run, { engine, slack, items, chat, table: await engine.scanTable() });
    } finally {
      sqs.destroy();
      await stop();
    }
  });

  test('has each kind of item, a compressed state, undelivered alerts and a queued one', () => {
    expect(new Set(ofType(run.items, 'state').map(({ schemaVersion }) => schemaVersion))).toEqual(new Set([version]));
    expect(run.items.map(({ type, sk }) => (type === 'internal' ? sk : type))).toEqual(
      expect.arrayContaining(['state', 'watch', 'timeline', 'sweep', expect.stringMatching(/^relay#slack/)]),
    );
    const shapeOf = (name) => [typeof stored(name).body, owedToSns(stored(name)).length > 0];
    expect(['billing', 'search', 'web'].map(shapeOf)).toEqual([
      ['object', true],
      ['string', false],
      ['string', true],
    ]);
    expect(run.chat).not.toEqual([]);
  });

  test('is carried on to its end, in the same watches', () => {
    const closed = ofType(run.items, 'watch').map(({ pk, sk, completedAt, early }) => ({
      pk,
      sk,
      completedAt,
      early,
      outcome: 'converged',
    }));
    expect(closed).toHaveLength(3);
    expect(ofType(run.table, 'watch')).toMatchObject(closed);
    expect(run.table.filter(({ live }) => live)).toEqual([]);
    expect(new Set(run.engine.executions.map(({ status }) => status))).toEqual(new Set(['SUCCEEDED']));
    expect(run.engine.logs.filter(({ text }) => /"level":"(ERROR|WARN)"/.test(text))).toEqual([]);
  });

  test.each(['billing', 'search', 'web'])('SNS gets what it was owed of %s, then the end of the same stall', (name) => {
    const owed = owedToSns(stored(name)).map(labelOf);
    const { alertId } = ofType(run.items, 'timeline').find(
      ({ pk, kind }) => pk === stored(name).pk && kind === 'stall',
    );
    const sent = run.engine.published.flatMap(({ attributes }) =>
      attributes.subject === name ? labelOf(attributes) : [],
    );
    expect(sent.slice(0, owed.length)).toEqual(owed);
    expect(sent.slice(owed.length).filter((label) => label !== `${alertId} reminder`)).toEqual([`${alertId} resolved`]);
  });

  test('Slack gets what was queued for it', () => {
    const queued = run.chat.map(({ body }) => expect.stringContaining(JSON.parse(body).message.subject.name));
    // These come at once, before the sweep has restarted any loop.
    const first = run.slack.posts.filter(({ at }) => at < run.engine.executions[0].startedAt);
    expect(first.map(({ message }) => message.text)).toEqual(queued);
    expect(run.engine.queueMessages()).toEqual([]);
  });

  test('its timeline is only added to', () => {
    expect(ofType(run.table, 'timeline')).toEqual(expect.arrayContaining(ofType(run.items, 'timeline')));
  });
});
