import { settingsFromContext } from '../../lib/settings/from-context';
import { handedOver, permissionsOf, templateWith } from './synthesize';

const grants = (props) => permissionsOf(templateWith(props), 'CheckRole');
const logGroupsIn = (props) =>
  grants(props)
    .filter((line) => line.includes('logs:FilterLogEvents'))
    .flatMap((line) => line.match(/log-group[:/][^\s",]*/g));

test('every log group may be read, unless logGroups names some', () => {
  expect(logGroupsIn({})).toEqual(['log-group:*']);
  expect(logGroupsIn({ logGroups: ['/ecs/*', 'Web'] })).toEqual(['log-group:/ecs/*:*', 'log-group:Web:*']);
});

test('logs=false removes the one call that only that signal makes, and tells the handlers', () => {
  const off = grants({ logs: false });
  expect(grants({}).filter((line) => !off.includes(line))).toEqual([expect.stringContaining('logs:FilterLogEvents')]);
  expect(handedOver(templateWith({ logs: false }))[0].signalsOff).toEqual(['logs']);
});

test('traffic=false keeps its grants, since a tag can switch it on', () => {
  expect(grants({ traffic: false })).toEqual(grants({}));
});

test('log groups are read as people type them', () => {
  const read = (logGroups) => settingsFromContext({ 'watchdog:logGroups': logGroups }).props.logGroups;
  const typed = '/ecs/web, /ecs/api:*, arn:aws:logs:us-east-1:111122223333:log-group:/Jobs/*:*';
  expect(logGroupsIn({ logGroups: read(typed) })).toEqual(
    expect.arrayContaining(['log-group:/ecs/web:*', 'log-group:/ecs/api:*', 'log-group:/Jobs/*:*']),
  );
  expect(() => read('/ecs/web:log-stream:a')).toThrow("a log group's name");
  expect(() => read(Array.from({ length: 80 }, (_, n) => `/ecs/service-${n}`))).toThrow('too long for an IAM policy');
});

test('queues=false removes the two reads that only that signal makes', () => {
  const off = grants({ queues: false });
  expect(
    grants({})
      .filter((line) => !off.includes(line))
      .sort(),
  ).toEqual([
    expect.stringContaining('application-autoscaling:DescribeScalingPolicies'),
    expect.stringContaining('sqs:GetQueueAttributes'),
  ]);
  expect(handedOver(templateWith({ queues: false }))[0].signalsOff).toEqual(['queue']);
});

test('load needs no grant of its own', () => {
  expect(grants({ load: false })).toEqual(grants({}));
});
