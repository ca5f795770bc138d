import { sharedStage } from '../../cli/stage';
import { refuse } from '../helpers';

const SECRET = 'slack-webhook';
const local = sharedStage({ settings: { 'watchdog:slackSecret': SECRET, 'watchdog:pagerDutySecret': 'pager' } });

const doctor = async () => JSON.parse((await local.run(['doctor', '--regions', 'us-east-1', '--json'])).stdout);
const mistakes = ({ findings }) => findings.filter(({ id }) => id === 'secret-mistake');

test('a mistyped team is told everywhere by its key, and its alert goes to the default', async () => {
  const url = local.slack.addWebhook('ops');
  local.secrets.put(SECRET, JSON.stringify({ default: url, teams: { payments: 'htps://hooks.slack.com/HIDDEN' } }));
  expect((await doctor()).notes).toContainEqual(expect.stringContaining('has not been used yet'));

  const { code, stdout } = await local.run(['test-alert', '--team', 'payments']);
  const told = 'The key "payments" under "teams" is not an https URL.';
  expect(code).toBe(0);
  expect(stdout).toMatch(/slack +Accepted, on the route "default"\.\n +The team "payments" has no route/);
  expect(stdout).toContain(told);
  expect(local.slack.posts).toHaveLength(2);
  const reports = local.engine.published.filter(({ attributes }) => attributes.kind === 'delivery-failed');
  expect(reports).toMatchObject([{ message: expect.stringContaining(told) }]);
  const answer = await doctor();
  expect(mistakes(answer)).toMatchObject([{ problem: expect.stringContaining(told) }]);
  expect(JSON.stringify([stdout, reports, answer])).not.toContain('HIDDEN');
});

test('a mended secret clears the finding, and an only entry is noted', async () => {
  local.secrets.put(SECRET, JSON.stringify({ payments: local.slack.addWebhook('payments') }));
  expect((await local.run(['test-alert'])).stdout).toContain('"payments" is the only entry');
  const answer = await doctor();
  expect(mistakes(answer)).toEqual([]);
  expect(answer.notes).toContainEqual(expect.stringContaining('"payments" is the only entry'));
});

test("a test pages the team's own key, and leaves no incident open", async () => {
  local.secrets.put(
    'pager',
    JSON.stringify({ default: 'mistyped', payments: local.pagerDuty.addIntegration('payments') }),
  );
  const { code, stdout } = await local.run(['test-alert', '--severity', 'critical', '--team', 'payments']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/pagerduty +Accepted, on the route "payments"\.\n.*"default" is not a routing key/);
  expect(local.pagerDuty.requests.map(({ service, outcome }) => `${service} ${outcome}`)).toEqual([
    'payments opened',
    'payments resolved',
  ]);
  expect(mistakes(await doctor())).toMatchObject([{ problem: expect.stringContaining('pagerduty') }]);
});

test('doctor leaves a note where it may not read the table', async () => {
  const remove = refuse(
    local.engine,
    ({ operation, input }) => operation === 'GetItem' && JSON.stringify(input).includes('secret#'),
  );
  expect(await doctor().finally(remove)).toMatchObject({
    unchecked: [],
    notes: expect.arrayContaining([expect.stringContaining('needs dynamodb:GetItem')]),
  });
});
