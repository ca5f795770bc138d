import { takeGroup } from '../../../lambda/receivers/queue/group';
import { readAddresses } from '../../../lambda/receivers/secret/read';
import { slack as slackReceiver } from '../../../lambda/receivers/slack';
import { millis } from '../../../sim/duration';
import { Slack } from '../../../sim/slack/slack';

export const SITE = { partition: 'aws', account: '111122223333', region: 'us-east-1' };

export function alert(name, state = 'open', more = {}) {
  const report = {
    headline: 'stalled',
    summary: [],
    facts: [],
    cause: 'capacity',
    evidence: '',
    quotes: [],
    steps: [],
  };
  const subject = { type: 'service', cluster: 'prod', name };
  const at = Date.now();
  return { alertId: name, kind: 'stall', severity: 'warning', state, subject, ignoredTags: [], at, report, ...more };
}

/** The queue's readers and the Slack receiver, on fake timers, between a FIFO queue in memory and the model of Slack. */
export function chatStage(receiver = slackReceiver) {
  jest.useFakeTimers({ now: new Date('2026-01-05T09:00:00Z') });
  const start = Date.now();
  const slack = new Slack({ scheduler: { now: () => Date.now() } });
  jest.spyOn(globalThis, 'fetch').mockImplementation(async (url, { method, body }) => {
    const answer = slack.answer({ method, path: new URL(url).pathname, headers: {}, body });
    return new Response(answer.body, answer);
  });
  const urls = Object.fromEntries(['general', 'payments', 'search'].map((name) => [name, slack.addWebhook(name)]));
  const stage = {
    slack,
    urls,
    secret: JSON.stringify({ default: urls.general, payments: urls.payments, search: urls.search }),
    /** The names of the ports that fail. */
    down: [],
    queue: [],
    items: new Map(),
    timeline: [],
    deadLetters: [],
    reports: [],
    undelivered: 0,
    invocations: 0,
  };

  let serial = 0;
  const put = (group, envelope) => {
    const body = typeof envelope === 'string' ? envelope : JSON.stringify(envelope);
    stage.queue.push({ group, body, messageId: `m${serial++}`, sentAt: Date.now(), visibleAt: 0 });
  };
  const working = {
    enqueue: put,
    deadLetter: (group, envelope) => stage.deadLetters.push({ group, envelope }),
    load: (key) => stage.items.has(key) && JSON.parse(stage.items.get(key)),
    save: (key, value) => stage.items.set(key, JSON.stringify(value)),
    record: ({ entry }) => stage.timeline.push(entry),
    publish: (report) => stage.reports.push(report),
  };
  const failing =
    (name, work) =>
    async (...input) => {
      if (stage.down.includes(name)) throw new Error(`${name} is down`);
      return work(...input);
    };
  const ports = {
    ...Object.fromEntries(Object.entries(working).map(([name, work]) => [name, failing(name, work)])),
    site: SITE,
    addresses: ({ secret }, fresh) => readAddresses(readSecret(fresh), secret),
    countUndelivered(amount) {
      stage.undelivered += amount;
    },
    log: { warn: () => undefined, error: () => undefined },
    reportedAt: new Map(),
  };

  let cached = { at: 0 };
  async function readSecret(fresh) {
    if (stage.secret instanceof Error) throw stage.secret;
    if (fresh || Date.now() - cached.at >= millis('1m')) cached = { at: Date.now(), text: stage.secret };
    return cached.text;
  }

  async function invoke(group) {
    const batch = stage.queue.filter((message) => message.group === group).slice(0, 10);
    for (const message of batch) message.visibleAt = Number.POSITIVE_INFINITY;
    stage.invocations += 1;
    const { messages, delay } = await takeGroup(group, batch, [receiver], ports);
    const kept = batch.filter(({ messageId }) => messages.some((each) => each.messageId === messageId));
    for (const message of kept) Object.assign(message, { visibleAt: Date.now() + delay, receivedBefore: true });
    stage.queue = stage.queue.filter((message) => kept.includes(message) || !batch.includes(message));
  }

  return Object.assign(stage, {
    put,
    /** A new Lambda process remembers nothing. */
    restart: () => ports.reportedAt.clear(),
    send: (message) => put(receiver.name, { id: `e${serial}`, since: message.at, team: message.team, message }),
    async run(period) {
      for (const end = Date.now() + millis(period); Date.now() < end; ) {
        const hidden = stage.queue.filter(({ visibleAt }) => visibleAt > Date.now());
        const ready = stage.queue.filter(({ group }) => !hidden.some((each) => each.group === group));
        for (const group of new Set(ready.map((message) => message.group))) void invoke(group);
        const times = hidden.map(({ visibleAt }) => visibleAt - Date.now());
        const isBusy = ready.length > 0 || times.includes(Number.POSITIVE_INFINITY);
        await jest.advanceTimersByTimeAsync(Math.min(isBusy ? 250 : end - Date.now(), ...times));
      }
    },
    /** Each post as "channel BADGE service". */
    heard: () =>
      slack.posts.map(
        ({ channel, message }) => `${channel} ${message.text.replace(/^\[(\w+).*?\] prod\/(\S+).*/, '$1 $2')}`,
      ),
    minutes: () => slack.posts.map(({ at }) => Math.floor((at - start) / millis('1m'))),
    statuses: () => slack.requests.map(({ status }) => status),
    fates: () => stage.timeline.map(({ alertId, delivered }) => `${alertId} ${delivered}`),
  });
}

afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});
