import { execFileSync } from 'node:child_process';
import { ordinarySuccess } from '../../sim/scenarios/openings';
import { mentionsIn, mentionsInMarkup, textsOf } from '../../sim/slack/message';
import { perform } from './stage';

const HOSTILE = {
  mentions: '<!channel> <!here|x> <@U0123ABCD> <!subteam^S0123> @channel @here @everyone',
  markup: '``` *bold* <https://evil.example|Console> [Console](https://evil.example) &lt;!channel&gt; ```',
  'control characters': 'a\u0000b\u0007\u001b[2J\r\n\u202e\u2028\uffff\ud83d',
  '10,000 characters': 'x'.repeat(10_000),
  '10,000 characters that grow when escaped': '<&>'.repeat(3334),
  '10,000 characters of two code units': '💥'.repeat(10_000),
};

const stringsIn = (value) => (typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [String(value)]);

test.each(Object.entries(HOSTILE))('%s in a stop reason and in tags stay text', async (_, text) => {
  const { published, slack, amazonQ, queued } = await perform(function* (ecs) {
    const web = yield* ordinarySuccess(ecs, 4);
    web.tag({
      'watchdog:team': text.slice(0, 256),
      'watchdog:soak': text.slice(0, 256),
      [`watchdog:${text}`.slice(0, 128)]: 'x',
    });
    yield '10s';
    for (const task of web.target.running) {
      task.stop('crash');
      task.stopped = { ...task.stopped, reason: `Marker ${text}` };
    }
  }, '3m');

  expect([published.length, slack.length, amazonQ.length, queued.length]).toEqual([1, 1, 1, 0]);
  const [{ message }] = slack;
  const inQ = stringsIn([amazonQ[0].content, amazonQ[0].metadata.summary ?? '']).join('\n');
  expect(mentionsIn(message)).toEqual([]);
  expect(mentionsInMarkup(inQ)).toEqual([]);
  const markup = message.blocks.flatMap(textsOf).filter(({ type }) => type === 'mrkdwn');
  for (const each of [...markup.map((part) => part.text), message.text, inQ]) {
    expect(each).not.toContain('<https://evil.example');
    expect((each.match(/```/g) ?? []).length % 2).toBe(0);
  }
  for (const shown of [published[0].message, stringsIn(message).join('\n'), inQ]) {
    expect(shown).toContain('Marker');
    expect(shown.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}\p{Zl}\p{Bidi_Control}]/u);
  }
});

test("a shell reads an alarm's name in a printed command as one word", async () => {
  const name = `it's "5xx" $(echo run) \`echo run\`; echo <run> & *`;
  const { published, slack } = await perform(function* (ecs) {
    const alarm = ecs.alarms.create(name);
    yield* ordinarySuccess(ecs, 2, { alarms: [alarm] });
    yield '10s';
    alarm.fire();
  }, '3m');
  const unescaped = (text) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

  for (const text of [published[0].message, unescaped(stringsIn(slack[0].message.blocks).join('\n'))]) {
    const command = /aws cloudwatch .*?(?=```|$)/m.exec(text)[0];
    // `aws` is a shell function that prints its arguments.
    const words = execFileSync('sh', ['-c', `aws() { printf '%s\\n' "$@"; }; ${command}`], { encoding: 'utf8' });
    expect(words.split('\n')).toContain(name);
  }
});
