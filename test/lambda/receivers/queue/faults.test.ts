import { alert, chatStage } from '../stage';

const TABLE = ['load', 'save', 'record'];
const named = (name) => Object.assign(new Error('Not for the log'), { name });

test('after a 429 nothing is sent until Retry-After has passed, even as more alerts come', async () => {
  const chat = chatStage();
  chat.slack.rateLimit('general', '8m');
  for (const name of ['a', 'b', 'c']) {
    chat.send(alert(name));
    await chat.run('3m');
  }

  expect(chat.statuses()).toEqual([429, 200, 200, 200]);
  expect(chat.minutes()).toEqual([8, 8, 8]);
  expect(chat.heard()).toEqual(['a', 'b', 'c'].map((name) => `general WARNING ${name}`));
});

test.each([
  ['bare, with stray whitespace', (url) => `  ${url}\n`],
  ...['url', 'webhookUrl', 'webhook', 'default'].map((key) => [`under ${key}`, (url) => `{"${key}": " ${url}"}\n`]),
])('a rotated URL is picked up: %s', async (_, wrap) => {
  const chat = chatStage();
  chat.send(alert('a'));
  await chat.run('2m');
  chat.secret = wrap(chat.slack.addWebhook('rotated'));
  chat.send(alert('b'));
  await chat.run('1m');

  expect(chat.heard()).toEqual(['general WARNING a', 'rotated WARNING b']);
});

test('a URL that is revoked and replaced within the minute that it is cached loses nothing', async () => {
  const chat = chatStage();
  chat.send(alert('a'));
  await chat.run('10s');
  chat.slack.revoke('general');
  chat.secret = chat.slack.addWebhook('rotated');
  chat.send(alert('b'));
  await chat.run('10s');

  expect(chat.statuses()).toEqual([200, 404, 200]);
  expect([chat.reports, chat.deadLetters, chat.queue]).toEqual([[], [], []]);
});

test.each(['no_service', 'invalid_token', 'channel_is_archived'])(
  'the refusal %s dead-letters each message and is reported once, and a redrive posts them',
  async (refusal) => {
    const chat = chatStage();
    chat.slack.revoke('general', refusal);
    for (const name of ['a', 'b']) chat.send(alert(name));
    await chat.run('2d');
    expect([chat.undelivered, chat.fates()]).toEqual([2, ['a false', 'b false']]);
    expect(chat.reports.map(({ text }) => text)).toEqual([expect.stringContaining(refusal)]);

    chat.secret = chat.slack.addWebhook('mended');
    for (const { group, envelope } of chat.deadLetters) chat.put(group, envelope);
    await chat.run('1m');
    expect(chat.heard()).toEqual(['mended WARNING a', 'mended WARNING b']);
  },
);

test.each([
  ['a refusal', (chat) => chat.slack.revoke('general')],
  ['a mistake in the secret', (chat) => Object.assign(chat, { secret: `default=${chat.urls.general}\nweb=typo` })],
])('%s is reported once an hour, whichever process meets it', async (_, spoil) => {
  const chat = chatStage();
  spoil(chat);
  const reports = [];
  for (const name of ['a', 'b', 'c']) {
    chat.restart();
    chat.send(alert(name));
    await chat.run('35m');
    reports.push(chat.reports.length);
  }

  expect(reports).toEqual([1, 1, 2]);
});

test.each([
  ['is missing', () => named('ResourceNotFoundException')],
  ['is broken JSON', (url) => `{"url": ${url}`],
  ['holds a URL with no scheme', (url) => url.replace('https://', '')],
])('a secret that %s is reported once, and the messages wait for its repair', async (_, spoil) => {
  const chat = chatStage();
  chat.secret = spoil(chat.urls.general);
  for (const name of ['a', 'b']) chat.send(alert(name));
  await chat.run('14m');
  chat.secret = chat.urls.general;
  await chat.run('5m');

  expect(chat.reports).toHaveLength(1);
  expect(JSON.stringify(chat.reports)).not.toMatch(/webhooktoken|Not for the log/);
  expect(chat.heard()).toEqual(['general WARNING a', 'general WARNING b']);
  expect(chat.queue).toEqual([]);
});

test.each([
  ['Slack is down', (chat) => chat.slack.goDown('3d'), [], 1],
  ['Slack and the dead-letter queue are down', (chat) => chat.slack.goDown('3d'), ['deadLetter'], 0],
  ['the secret is denied', (chat) => Object.assign(chat, { secret: named('AccessDeniedException') }), [], 1],
  ['Chat cannot send to its queue', () => undefined, ['enqueue'], 1],
])('when %s, an alert is given up after 24 hours, counted and recorded', async (_, spoil, down, deadLetters) => {
  const chat = chatStage();
  spoil(chat);
  chat.down = down;
  chat.send(alert('a'));
  await chat.run('23h59m');
  expect([chat.undelivered, chat.fates()]).toEqual([0, []]);

  await chat.run('2m');
  expect([chat.undelivered, chat.fates(), chat.queue]).toEqual([1, ['a false'], []]);
  expect(chat.deadLetters).toHaveLength(deadLetters);
  expect(chat.invocations).toBeLessThan(600);
});

test('with nothing in reach, an alert is still given up and counted', async () => {
  const chat = chatStage();
  chat.down = [...TABLE, 'enqueue', 'deadLetter', 'publish'];
  chat.send(alert('a'));
  await chat.run('24h1m');

  // The alert, and its timeline entry.
  expect([chat.undelivered, chat.queue]).toEqual([2, []]);
});

test.each([
  ['1h', 0, ['a true']],
  ['24h1m', 1, []],
])(
  'without the table for %s an alert is posted at once, and its entry follows or is counted',
  async (period, lost, fates) => {
    const chat = chatStage();
    chat.down = TABLE;
    chat.send(alert('a'));
    await chat.run(period);
    chat.down = [];
    await chat.run('5m');

    expect(chat.minutes()).toEqual([0]);
    expect([chat.undelivered, chat.fates(), chat.queue]).toEqual([lost, fates, []]);
  },
);

test('a body that is no alert is dead-lettered, a damaged state is replaced, and neither stops the next alert', async () => {
  const chat = chatStage();
  chat.send(alert('a'));
  await chat.run('1m');
  for (const key of chat.items.keys()) chat.items.set(key, '{"held": 7}');
  for (const body of ['{', 'null', '{"id":"x","digest":[{}]}']) chat.put('slack', body);
  chat.send(alert('b'));
  await chat.run('1m');

  expect([chat.undelivered, chat.deadLetters.length, chat.fates()]).toEqual([3, 3, ['a true', 'b true']]);
});
