import { PagerDuty } from '../../sim/pagerduty/pagerduty';

const PAYLOAD = { summary: 'down', source: 'web', severity: 'critical' };

function standIn() {
  const pagerDuty = new PagerDuty({ scheduler: { now: () => 1 } });
  const routing_key = pagerDuty.addIntegration('ops');
  const post = (event) => {
    const body = JSON.stringify({ routing_key, dedup_key: 'one', event_action: 'trigger', payload: PAYLOAD, ...event });
    return pagerDuty.answer('us', { method: 'POST', path: '/v2/enqueue', headers: {}, body }).status;
  };
  return { pagerDuty, post };
}

test.each([
  [{ dedup_key: 'k'.repeat(255), payload: { ...PAYLOAD, summary: 's'.repeat(1024) } }, 202],
  [{ routing_key: 'short' }, 400],
  [{ dedup_key: 'k'.repeat(256) }, 400],
  [{ payload: { ...PAYLOAD, summary: 's'.repeat(1025) } }, 400],
  [{ payload: { ...PAYLOAD, severity: 'high' } }, 400],
])('keeps the limits of an event (%#)', (event, status) => {
  expect(standIn().post(event)).toBe(status);
});

test("drops another key's resolve, and opens a new incident after a resolve", () => {
  const { pagerDuty, post } = standIn();
  const resolve = { event_action: 'resolve', payload: undefined };
  const events = [{}, { ...resolve, routing_key: pagerDuty.addIntegration('other') }, {}, resolve, {}];

  expect(events.map(post)).toEqual(Array(5).fill(202));
  expect(pagerDuty.requests.map(({ outcome }) => outcome)).toEqual([
    'opened',
    'dropped',
    'repeated',
    'resolved',
    'opened',
  ]);
});
