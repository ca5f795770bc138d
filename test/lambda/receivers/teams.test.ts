import { execFileSync } from 'node:child_process';
import { teams as teamsReceiver } from '../../../lambda/receivers/teams';
import { markupIn, paragraphsOf } from '../../../sim/teams/card';
import { Teams } from '../../../sim/teams/teams';
import { alert, chatStage } from './stage';

function teamsStage() {
  const chat = chatStage(teamsReceiver);
  const teams = new Teams({ scheduler: { now: () => Date.now() } });
  jest.spyOn(globalThis, 'fetch').mockImplementation(async (url, request) => {
    const { pathname, search } = new URL(url);
    const answer = teams.answer({ ...request, path: pathname + search });
    return new Response(answer.body, answer);
  });
  return Object.assign(chat, { teams, secret: teams.addWorkflow('general') });
}

async function cardOf(report, more = {}) {
  const chat = teamsStage();
  chat.send(alert('web', 'open', { report: { ...alert('web').report, ...report }, ...more }));
  await chat.run('5s');
  expect(chat.teams.failedRuns).toEqual([]);
  return chat.teams.posts[0].card;
}

const MARKUP = '**bold** _it_ [Console](https://evil.example) <AT>a@example.com</at> {{{DATE(2026-01-05T09:00:00Z)}}';

test.each([
  ['markup', MARKUP],
  ['control characters', 'a\u0000b\u001b[2J\r\n- item\u202e\u2028\ud83d'],
  ['characters that grow in JSON', '"\\'.repeat(5000)],
  ['characters of three bytes', '語'.repeat(10_000)],
  ['characters of two code units', '💥'.repeat(10_000)],
  ['characters that grow when parted', '{'.repeat(1900)],
])('%s stay text in every part of a card, and the card fits', async (_, hostile) => {
  const text = `Marker ${hostile}`;
  const many = (value) => Array(8).fill(value);
  const steps = many({ text, commands: many(['ecs', 'describe-services', text]).slice(5) });
  const facts = many({ label: 'Reason', text });
  const report = { headline: text, summary: many(text), facts, evidence: text, quotes: many(text), steps };
  const card = await cardOf(report, { team: text.slice(0, 256), ignoredTags: many(text) });

  expect(markupIn(card)).toEqual([]);
  expect(paragraphsOf(card)[0]).toContain('Marker');
  expect(paragraphsOf(card).join('').replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}\p{Zl}\p{Bidi_Control}]/u);
});

test('a shell reads a command with markup in it as it was meant', async () => {
  const card = await cardOf({ steps: [{ text: 'Look.', commands: [['cloudwatch', 'describe-alarms', MARKUP]] }] });
  const command = paragraphsOf(card).find((text) => text.startsWith('aws '));
  const words = execFileSync('sh', ['-c', `aws() { printf '%s\\n' "$@"; }; ${command}`], { encoding: 'utf8' });
  expect(words.split('\n')).toContain(MARKUP);
});

test.each([
  [300, 10, []],
  [900, 255, []],
  [300, 10, ['save']],
  [300, 10, ['load', 'save', 'record']],
])('%i alerts with names of %i characters are all posted, while %j fails', async (count, length, down) => {
  const chat = teamsStage();
  chat.down = down;
  const names = Array.from({ length: count }, (_, index) => `svc-${String(index).padStart(3, '0')}`);
  for (const name of names) chat.send(alert(name.padEnd(length, 'x')));
  await chat.run('15m');

  expect(chat.teams.failedRuns).toEqual([]);
  const named = chat.teams.posts.flatMap(({ card }) => [...new Set(JSON.stringify(card).match(/svc-\d{3}/g))]);
  expect(named.sort()).toEqual(names);
});

test.each([
  ['400 WorkflowTriggerIsNotEnabled', (chat) => chat.teams.turnOff('general')],
  ['401 AuthorizationFailed', (chat) => Object.assign(chat, { secret: `${chat.secret}x` })],
  ['401 DirectApiAuthorizationRequired', (chat) => Object.assign(chat, { secret: chat.secret.split('&')[0] })],
])('a refusal is reported as %s, without the signature', async (answer, spoil) => {
  const chat = teamsStage();
  spoil(chat);
  chat.send(alert('web'));
  await chat.run('10s');

  expect(chat.fates()).toEqual(['web false']);
  expect(chat.reports).toMatchObject([{ text: expect.stringContaining(`Microsoft Teams answered ${answer}.`) }]);
  expect(JSON.stringify([chat.reports, chat.deadLetters, [...chat.items]])).not.toContain('workflowsignature');
});

describe("the watchdog's own alarms", () => {
  async function storm(alarms: number, team?: string) {
    const chat = teamsStage();
    chat.secret = JSON.stringify({ default: chat.secret, payments: chat.teams.addWorkflow('payments') });
    for (let index = 0; index < 16; index++) chat.send(alert(`svc-${index}`, 'open', { team }));
    for (let index = 0; index < alarms; index++) {
      const detail = { alarmName: `alarm-${index}`, state: { value: 'ALARM' } };
      chat.put('own-alarms', { id: `${index}`, time: new Date().toISOString(), detail });
    }
    await chat.run('2m');
    return chat;
  }

  test.each([12, 30])('share the quota with alerts, and %i of them lose no post', async (alarms) => {
    const chat = await storm(alarms);
    await chat.run('5m');
    expect([chat.teams.failedRuns, chat.teams.posts.length]).toEqual([[], 16 + alarms]);
  });

  test("use none of another address's quota", async () => {
    expect((await storm(12, 'payments')).teams.posts).toHaveLength(28);
  });
});
