import { modelAlone } from './model-alone';

const [DELETED, RECEIVED] = ['NumberOfMessagesDeleted', 'NumberOfMessagesReceived'];
const [VISIBLE, AGE] = ['ApproximateNumberOfMessagesVisible', 'ApproximateAgeOfOldestMessage'];

function worker(spec = {}) {
  const model = modelAlone();
  const consumer = model.account.runningService({ name: 'worker', desired: 4 });
  const queue = model.account.queue('jobs', { consumer, ...spec });
  const read = (name, span, QueueName = 'jobs') => model.metric('AWS/SQS', name, { QueueName }, span);
  const attributes = (QueueUrl) =>
    model.sqs.handle('GetQueueAttributes', { QueueUrl, AttributeNames: ['All'] }).Attributes;
  return { ...model, consumer, queue, read, attributes };
}

test('all that is sent is deleted, but only while tasks run', () => {
  const { read, consumer, pass } = worker();
  expect(read(DELETED, '1h')).toHaveLength(59);
  expect(read(DELETED, '1h')).toEqual(read('NumberOfMessagesSent', '1h'));
  consumer.scaleTo(0);
  pass('4m');
  expect(read(DELETED, '4m')).toEqual([0, 0, 0]);
  expect(read(AGE, '4m')).toEqual([150, 90, 30]);
});

test('the oldest age leaves out messages that were received three times', () => {
  const { read, queue, pass } = worker({ atOnce: 100 });
  queue.change({ fails: 1 });
  pass('20m');
  expect(read(RECEIVED, '2m')[0]).toBeGreaterThan(2000);
  expect(read(DELETED, '2m')).toEqual([0]);
  expect(read(AGE, '2m')).toEqual([90]);
});

test('long jobs start afresh in new tasks', () => {
  const { read, consumer, pass } = worker({ jobTakes: '20m', perMinute: 5 });
  consumer.deploy();
  pass('19m');
  expect(Math.max(...read(DELETED, '15m'))).toBe(0);
  pass('6m');
  expect(Math.max(...read(DELETED, '6m'))).toBeGreaterThan(50);
});

test('a dead-letter queue sleeps, and its metrics lag on waking while its attributes do not', () => {
  const { read, queue, pass, attributes } = worker({ deadLetters: true });
  expect(JSON.parse(attributes(queue.url).RedrivePolicy).deadLetterTargetArn).toMatch(/:jobs-dlq$/);
  queue.change({ fails: 0.1 });
  pass('10m');
  expect(read(VISIBLE, '1d', 'jobs-dlq')).toEqual([]);
  expect(Number(attributes(`${queue.url}-dlq`).ApproximateNumberOfMessages)).toBeGreaterThan(70);
  pass('10m');
  expect(read(VISIBLE, '2m', 'jobs-dlq')[0]).toBeGreaterThan(150);
  expect(read('NumberOfMessagesSent', '2m', 'jobs-dlq')).toEqual([0]);
  expect(() => attributes(`${queue.url}-other`)).toThrow('does not exist');
});

test('a step policy names its queue only through its alarm', () => {
  const model = worker();
  model.account.scaling.onQueue(model.consumer, model.queue);
  const input = { ServiceNamespace: 'ecs', ResourceId: 'service/prod/worker' };
  const { ScalingPolicies } = model['application-autoscaling'].handle('DescribeScalingPolicies', input);
  expect(JSON.stringify(ScalingPolicies)).not.toContain('jobs');
  const AlarmNames = [ScalingPolicies[0].Alarms[0].AlarmName];
  expect(model.cloudwatch.handle('DescribeAlarms', { AlarmNames }).MetricAlarms).toMatchObject([
    { Namespace: 'AWS/SQS', Dimensions: [{ Name: 'QueueName', Value: 'jobs' }] },
  ]);
});
