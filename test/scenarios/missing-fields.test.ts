import { millis } from '../../sim/duration';
import { Account } from '../../sim/ecs/account';
import { endpointsOf } from '../../sim/ecs/api';
import { type Engine, startEngine, synthesize } from '../../sim/engine';
import { crashLoop } from '../../sim/scenarios/failing-tasks';
import { capacityStall } from '../../sim/scenarios/stalls';
import { standalone } from '../../sim/standalone';
import { Telling } from '../../sim/story';

function pathsIn(value, path) {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, path));
  if (typeof value !== 'object' || value instanceof Date) return [];
  return Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .flatMap(([name, field]) => [`${path}.${name}`, ...pathsIn(field, `${path}.${name}`)]);
}

/** Every field that the model's replies have, 3 minutes into a story. */
function fieldsOf(scenario, service) {
  const world = standalone();
  const account = new Account(world);
  new Telling(scenario.story, account);
  world.runUntil(world.scheduler.now() + millis('3m'));
  const { ecs } = endpointsOf(account);
  const fields = [];
  const read = (operation, input) => {
    const reply = ecs.handle(operation, input);
    fields.push(...pathsIn(reply, operation));
    return reply;
  };
  const cluster = 'prod';
  const [{ taskDefinition, currentServiceRevisions }] = read('DescribeServices', {
    cluster,
    services: [service],
  }).services;
  const { serviceDeployments } = read('ListServiceDeployments', { cluster, service });
  read('DescribeServiceDeployments', {
    serviceDeploymentArns: serviceDeployments.map((each) => each.serviceDeploymentArn),
  });
  read('DescribeServiceRevisions', { serviceRevisionArns: currentServiceRevisions.map((each) => each.arn) });
  read('DescribeTaskDefinition', { taskDefinition });
  for (const desiredStatus of ['RUNNING', 'STOPPED']) {
    read('DescribeTasks', {
      cluster,
      tasks: read('ListTasks', { cluster, serviceName: service, desiredStatus }).taskArns,
    });
  }
  return [...new Set(fields)];
}

let engine: Engine;
let clusters = 0;

// One engine serves every field, since a cold start costs more than a story. The short deadline saves polls.
beforeAll(async () => {
  engine = await startEngine({ assembly: await synthesize({ 'watchdog:stallAfter': '1m' }), schedules: false });
});
afterAll(() => engine.stop());

/** Tells the story in a cluster of its own, until the alert opens or 9 minutes have passed. */
async function playWithout(field, { story }, kind) {
  const cluster = `prod-${clusters++}`;
  const account = new Account(engine.surroundings);
  const runningService = account.runningService.bind(account);
  account.runningService = (spec) => runningService({ ...spec, cluster });
  account.faults.dropField(field);
  for (const [name, model] of Object.entries(endpointsOf(account))) engine.register(name, model);
  const earlier = engine.executions.length;
  const telling = new Telling(story, account);
  const now = () => engine.surroundings.scheduler.now();
  const sent = () =>
    engine.published
      .filter(({ attributes }) => attributes.cluster === cluster)
      .map(({ attributes }) => `${attributes.kind} ${attributes.state}`);
  const isBusy = () => engine.invocations.slice(-5).some(({ duration }) => duration === undefined);
  // Without a field that confirms the event, the loop looks on for 5 minutes before it opens a watch.
  const isOver = () => sent().includes(`${kind} open`) || now() > (telling.origin ?? now()) + millis('9m');
  while (!isOver() || isBusy()) await engine.runUntil(now() + millis('5s'));

  const executions = engine.executions.slice(earlier);
  const errors = executions.filter(({ error }) => error);
  for (const { arn, status } of executions) if (status === 'RUNNING') engine.stopExecution(arn);
  for (const service of account.cluster(cluster).services.values()) service.delete('0s');
  return { sent: sent(), errors };
}

describe.each([
  {
    kind: 'stall',
    scenario: capacityStall,
    service: 'search',
    soleEvidence: ['DescribeServices.services'],
  },
  {
    kind: 'tasks-failing',
    scenario: crashLoop,
    service: 'web',
    soleEvidence: ['DescribeServices.services', 'ListTasks.taskArns', 'DescribeTasks.tasks'],
  },
])('$kind is still sent', ({ kind, scenario, service, soleEvidence }) => {
  test.each(fieldsOf(scenario, service).filter((field) => !soleEvidence.includes(field)))(
    'without %s',
    async (field) => {
      const { sent, errors } = await playWithout(field, scenario, kind);

      expect(sent).toContain(`${kind} open`);
      expect(errors).toEqual([]);
    },
  );
});
