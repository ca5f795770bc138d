import { playRush } from './rush';

jest.setTimeout(1_800_000);

test.each([
  [3000, 1000],
  [1000, 10],
])(
  '%i deployments at once are watched in time and throttle nobody, with a Lambda concurrency of %i',
  async (count, lambdaConcurrency) => {
    const { misses, sorts, bystander } = await playRush(count, 16, lambdaConcurrency);
    expect(misses).toEqual([]);
    expect(sorts).toEqual(expect.arrayContaining(['critical stall', 'warning stall']));
    expect(bystander.calls).toBeGreaterThan(4500);
  },
);
