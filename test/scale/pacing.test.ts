import { expectRushIsPaced } from './rush';

test.each([1000, 10])(
  '1,000 deployments at once are watched in time and throttle nobody, with a Lambda concurrency of %i',
  (concurrency) => expectRushIsPaced(1000, concurrency),
  1_800_000,
);
