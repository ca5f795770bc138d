import { notificationOf } from '../../../sim/slack/amazon-q';
import { mentionsIn } from '../../../sim/slack/message';
import { Slack } from '../../../sim/slack/slack';
import { standalone } from '../../../sim/standalone';

function webhook() {
  const world = standalone();
  const slack = new Slack(world);
  const path = new URL(slack.addWebhook('ops')).pathname;
  const post = (message) => slack.answer({ method: 'POST', path, headers: {}, body: JSON.stringify(message) });
  return { slack, post, wait: (delay) => world.runUntil(world.scheduler.now() + delay) };
}

const section = (text, more = {}) => ({ type: 'section', text: { type: 'mrkdwn', text, ...more } });

test.each([
  ['the largest message', { blocks: Array(50).fill(section('x'.repeat(3000))) }, 'ok'],
  ['no text', { text: '' }, 'no_text'],
  ['51 blocks', { blocks: Array(51).fill(section('x')) }, 'invalid_blocks'],
])('Slack answers %s', (_, message, answer) => {
  expect(webhook().post(message).body).toBe(answer);
});

test('a webhook takes one message a second', () => {
  const { post, wait } = webhook();
  post({ text: 'one' });
  wait(999);
  expect(post({ text: 'two' })).toMatchObject({ status: 429, headers: { 'retry-after': '1' } });
  wait(1);
  expect(post({ text: 'two' }).status).toBe(200);
});

test('mentions are found in markup, and in bare words unless the text is verbatim', () => {
  const blocks = [section('@here &lt;!here&gt;'), section('@everyone <@U1>', { verbatim: true })];
  expect(mentionsIn({ text: '<!channel> @channel', blocks })).toEqual(['<!channel>', '@here', '<@U1>']);
});

test.each([{}, { description: 'x'.repeat(8001) }, { description: 'x', nextSteps: ['x'.repeat(351)] }])(
  'Amazon Q drops content %#',
  (content) => {
    const message = JSON.stringify({ version: '1.0', source: 'custom', content });
    expect(() => notificationOf({ at: 0, message })).toThrow('would drop');
  },
);
