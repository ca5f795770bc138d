import { policyOf } from '../../../../lambda/core/policy';
import { includesSubject } from '../../../../lambda/core/settings/scope';
import { keptTags, readTags } from '../../../../lambda/core/settings/tags';
import { DEFAULT_TIMING } from '../../../../lambda/core/settings/timing';

const utc = Date.parse;

test.each([
  ['watchdog:stallAfter', '22m', { stallAfter: 22 * 60_000 }],
  [' Watchdog: stall-after ', ' 1 H 30 Min', { stallAfter: 90 * 60_000 }],
  ['watchdog:failureThreshold', ' 5', { failureThreshold: 5 }],
  ['watchdog:ignore', ' Yes ', { ignore: true }],
  ['watchdog:ignore', 'OFF', { ignore: false }],
  ['watchdog:team', ' Payments ', { team: 'payments' }],
  ['watchdog:team', 'Zu\u0308rich\u00a0Payments', { team: 'z\u00fcrich payments' }],
  ['watchdog:muteUntil', '2027-01-31', { muteUntil: utc('2027-01-31T00:00Z') }],
  [
    'watchdog:alarms',
    ' Queue-Age  arn:aws:cloudwatch:us-east-1:111122223333:alarm:a:b ',
    { alarms: ['Queue-Age', 'a:b'] },
  ],
  ['watchdog:muteUntil', '2027-01-31 9:30', { muteUntil: utc('2027-01-31T09:30Z') }],
  ['watchdog:muteUntil', '2027-01-31t18:00:05.250z', { muteUntil: utc('2027-01-31T18:00:05Z') }],
  ['watchdog:muteUntil', '2027-01-31 18:00 UTC', { muteUntil: utc('2027-01-31T18:00Z') }],
  ['watchdog:muteUntil', '2027-01-31T18:00+0530', { muteUntil: utc('2027-01-31T12:30Z') }],
  ['watchdog:muteUntil', '2027-01-31T18:00:00-08:00', { muteUntil: utc('2027-02-01T02:00Z') }],
])('the tag "%s" = "%s" is read', (key, value, settings) => {
  expect(readTags({ [key]: value })).toEqual({ settings, ignored: [] });
});

test.each([
  ['watchdog:stallAfter', '15', 'a duration with its unit'],
  ['watchdog:ignore', '', 'true or false'],
  ['watchdog:muteUntil', '01/02/2027', 'ISO 8601'],
  ['watchdog:muteUntil', '2027-02-30', 'ISO 8601'],
  ['watchdog:muteUntil', '2027-13-01', 'ISO 8601'],
  ['watchdog:muteUntil', '2027-01-31T25:00', 'ISO 8601'],
  ['watchdog:team', '<!channel>', 'a name'],
  ['watchdog:stalAfter', '15m', 'no such tag'],
])('the tag "%s" = "%s" is ignored, with the reason', (key, value, reason) => {
  expect(readTags({ [key]: value })).toEqual({ settings: {}, ignored: [expect.stringContaining(reason)] });
});

test.each([
  [{}, true],
  [{ includeClusters: ['PROD-*'] }, true],
  [{ includeClusters: ['prod'] }, false],
  [{ includeClusters: ['prod.eu'] }, false],
  [{ includeClusters: ['*'], excludeClusters: ['prod-??'] }, false],
  [{ includeServices: ['prod-eu/w*'] }, true],
  [{ includeServices: ['prod*'] }, false],
  [{ includeServices: [], excludeServices: ['*/web'] }, false],
])('the scope %j includes prod-eu/web: %s', (scope, included) => {
  expect(includesSubject(scope, { type: 'service', cluster: 'prod-eu', name: 'web' })).toBe(included);
});

const subject = { type: 'service', cluster: 'prod', name: 'web' } as const;
const kept = (tags, teamTag) =>
  keptTags(
    Object.entries<string>(tags).map(([key, value]) => ({ key, value })),
    teamTag,
  );

test.each([
  [{ owner: ' Payments ' }, 'owner', 'payments', 0],
  [{ Owner: 'payments' }, 'owner', 'payments', 0],
  [{ Owner: 'search', owner: 'payments' }, 'owner', 'payments', 0],
  [{ owner: 'payments', 'watchdog:team': 'search' }, 'owner', 'search', 0],
  [{ owner: '<!channel>', 'watchdog:team': 'search' }, 'owner', 'search', 0],
  [{ owner: 'payments', 'watchdog:team': '<!here>' }, 'owner', 'payments', 1],
  [{ owner: '<!channel>' }, 'owner', undefined, 1],
  [{ owner: '' }, 'owner', undefined, 1],
  [{ owner: 'payments' }, undefined, undefined, 0],
])('%j with teamTag %s gives the team %s', (tags, teamTag, team, ignored) => {
  const policy = policyOf({ subject, tags: kept(tags, teamTag) }, { timing: DEFAULT_TIMING, scope: {}, teamTag });
  expect([policy.team, policy.ignoredTags.length]).toEqual([team, ignored]);
});

test("of other people's tags only the one is kept", () => {
  const tags = { Owner: 'a', OWNER: 'b', 'cost-centre': '7', 'watchdog:soak': '5m' };
  expect(kept(tags, 'owner')).toEqual({ Owner: 'a', 'watchdog:soak': '5m' });
});

test('a tag that was stored under an earlier teamTag means nothing', () => {
  const policy = policyOf({ subject, tags: { owner: 'a' } }, { timing: DEFAULT_TIMING, scope: {}, teamTag: 'team' });
  expect(policy).toMatchObject({ team: undefined, ignoredTags: [] });
});
