import { withWeb } from './model-alone';

const WEB = { ClusterName: 'prod', ServiceName: 'web' };
const STEADY = { perMinute: 1000, jitter: 0, errors: 0, clientErrors: 0 };

function running(spec = {}) {
  const model = withWeb({ desired: 4, ...spec });
  /** The minute that began 4 minutes ago. */
  const read = (name, dimensions, statistic?) => model.metric('AWS/ECS', name, dimensions, '4m', statistic).at(-1);
  return { ...model, read };
}

const offers = (appProtocol) => ({ serviceConnect: [{ portName: 'api', appProtocol }] });

test('Service Connect counts codes by caller and requests by server, and a bare name spans clusters', () => {
  const { account, web, read } = running(offers('http'));
  account.traffic(web, { ...STEADY, hangs: 0.25, caller: 'prod/shop' });
  const twin = account.runningService({ name: 'web', cluster: 'staging', desired: 1, ...offers('http') });
  account.traffic(twin, { ...STEADY, caller: 'staging/shop' });
  const target = { TargetDiscoveryName: 'api' };
  expect(read('RequestCount', { DiscoveryName: 'api' })).toBe(2000);
  expect(read('RequestCount', { DiscoveryName: 'api', ...WEB })).toBe(1000);
  expect(read('HTTPCode_Target_5XX_Count', target)).toBe(250);
  expect(read('HTTPCode_Target_2XX_Count', target)).toBe(1750);
  expect(read('HTTPCode_Target_2XX_Count', { ...target, ...WEB, ServiceName: 'shop' })).toBe(750);
  expect(read('HTTPCode_Target_2XX_Count', { ...target, ...WEB })).toBeUndefined();
});

test.each([
  ['http2', 1000, 1000],
  ['grpc', 1000, undefined],
  [undefined, undefined, undefined],
])('a port with the protocol %s counts %s requests and %s codes', (protocol, requests, codes) => {
  const { account, web, read } = running(offers(protocol));
  account.traffic(web, STEADY);
  expect(read('RequestCount', { DiscoveryName: 'api' })).toBe(requests);
  expect(read('HTTPCode_Target_2XX_Count', { TargetDiscoveryName: 'api' })).toBe(codes);
});

test('Maximum is the busiest task', () => {
  const { account, web, read } = running();
  account.load(web, { cpu: 20, oneTask: { cpu: 100 }, jitter: 0 });
  expect(['Average', 'Maximum'].map((stat) => read('CPUUtilization', WEB, stat))).toEqual([40, 100]);
});

test.each([
  [{ memory: 512 }, 100],
  [{ memoryReservation: 256 }, 300],
  [{ memoryReservation: 256, containerMemory: 512 }, 200],
])('with the size %j, memory reaches %d%%', (size, percent) => {
  const { account, web, read } = running({ size });
  account.load(web, { memory: 300, jitter: 0 });
  expect(read('MemoryUtilization', WEB, 'Average')).toBe(percent);
});
