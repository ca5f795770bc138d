import { DEFAULT_START } from '../../sim/defaults';
import { SAMPLE_ACCOUNT } from '../../sim/sample-account';
import { sharedStage } from '../cli/stage';
import { watchesIn } from './helpers';

const local = sharedStage({ pasts: SAMPLE_ACCOUNT, now: DEFAULT_START });

test("the demo's account shows its troubles, and each kind of service is proven by its own signal", async () => {
  const { engine } = local;
  const watches = await watchesIn(engine);
  const proofs = { api: 'traffic', pricing: 'traffic', orders: 'queue', stock: 'logs', scheduler: 'logs' };
  for (const [name, signal] of Object.entries(proofs))
    expect(watches.find(({ pk }) => pk === `service#prod/${name}`)).toMatchObject({
      verdict: 'good',
      provenBy: [signal],
    });
  const opened = engine.published.filter(({ attributes }) => attributes.state === 'open');
  expect([...new Set(opened.map(({ attributes }) => attributes.kind))].sort()).toEqual([
    'cleanup-stall',
    'daemon-gap',
    'deployment-failed',
    'stall',
    'traffic-regression',
    'unprotected-gap',
  ]);
});
