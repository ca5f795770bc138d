import { compilePattern } from '../../../sim/engine/event-pattern';

const event = { source: 'aws.ecs', resources: ['one', 'service/prod/api'], detail: { count: 3, reason: null } };

test.each([
  [{ source: ['aws.s3', 'aws.ecs'] }, true],
  [{ source: ['AWS.ECS'] }, false],
  [{ source: [{ 'equals-ignore-case': 'AWS.ECS' }] }, true],
  [{ source: ['aws.ecs'], detail: { count: ['3'] } }, false],
  [{ resources: [{ prefix: 'service/' }] }, true],
  [{ resources: [{ suffix: '/web' }] }, false],
  [{ resources: [{ wildcard: '*/prod/*' }] }, true],
  [{ detail: { count: [{ numeric: ['>', 0, '<', 3] }] } }, false],
  [{ detail: { reason: [null] } }, true],
  [{ detail: { missing: [{ exists: false }] } }, true],
  [{ detail: [{ exists: true }] }, false],
  [{ detail: { missing: [{ 'anything-but': 'x' }] } }, false],
  [{ source: [{ 'anything-but': { prefix: 'aws.' } }] }, false],
  [{ $or: [{ source: ['other'] }, { detail: { count: [3] } }] }, true],
])('%j matches: %s', (pattern, expected) => {
  expect(compilePattern(pattern)(event)).toBe(expected);
});

test.each([
  [{ source: ['aws.ecs', { contains: 'ecs' }] }, /operator "contains"/],
  [{ source: 'aws.ecs' }, /must be an object or an array/],
  [{ source: [] }, /not empty/],
])('%j is refused before any event comes', (pattern, message) => {
  expect(() => compilePattern(pattern)).toThrow(message);
});
