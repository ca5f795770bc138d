import { DEFAULT_LOCATION } from '../../../sim/defaults';
import { Iam } from '../../../sim/engine/iam';
import { withWeb } from './model-alone';

const going = (taskDefinition) => ({ cluster: 'prod', service: 'web', taskDefinition });

function afterDeployment(spec = {}, deployment = {}) {
  const model = withWeb(spec);
  model.web.deploy(deployment);
  model.pass('2m');
  return model;
}

test('an inactive task definition can be described, but neither deployed nor registered as it is', () => {
  const { call, account } = afterDeployment({}, { deregistersPrevious: true });
  const { taskDefinition } = call('DescribeTaskDefinition', { taskDefinition: 'web:1' });
  expect(taskDefinition.status).toBe('INACTIVE');
  expect(() => call('UpdateService', going('web:1'))).toThrow('inactive');
  expect(() => call('RegisterTaskDefinition', taskDefinition)).toThrow('read-only');
  expect(account.writes).toEqual([]);
});

test('UpdateService with the current task definition starts no deployment', () => {
  const { call, web } = afterDeployment();
  call('UpdateService', going('web:2'));
  expect(web.deployments).toHaveLength(2);
});

const ECS = ['ecs-tasks.amazonaws.com', 'ecs.amazonaws.com'];

test.each([
  { denied: [], tags: { allowed: 'true' }, passedTo: ECS },
  { denied: ['ecs:UpdateService'], tags: {}, passedTo: ECS },
  { denied: ['ecs:UpdateService'], tags: { allowed: 'false' }, passedTo: ECS },
  { denied: ['iam:PassRole', 'iam:PassRole'], tags: { allowed: 'true' }, passedTo: 'ecs-tasks.amazonaws.com' },
])('IAM denies $denied with the tags $tags and roles for $passedTo', ({ denied, tags, passedTo }) => {
  const allow = (Action, StringEquals) => ({ Effect: 'Allow', Action, Resource: '*', Condition: { StringEquals } });
  const Statement = [
    allow('ecs:UpdateService', { 'aws:ResourceTag/allowed': 'true' }),
    allow('iam:PassRole', { 'iam:PassedToService': passedTo }),
  ];
  const properties = { AssumeRolePolicyDocument: { Statement: [] }, Policies: [{ PolicyDocument: { Statement } }] };
  const iam = new Iam(DEFAULT_LOCATION);
  iam.deploy({
    resources: (type) => (type === 'AWS::IAM::Role' ? [{ arn: 'role', properties }] : []),
    attachments: () => [],
  });
  const needed = afterDeployment({ tags }).ecs.permissionsFor('UpdateService', going('web:1'));
  expect(needed.filter((each) => !iam.allows({ role: 'role' }, each)).map(({ action }) => action)).toEqual(denied);
});
