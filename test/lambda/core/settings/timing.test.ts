import { DEFAULT_TIMING, TIMING_READERS } from '../../../../lambda/core/settings/timing';

test.each(Object.entries(DEFAULT_TIMING))('the default of %s is one that a user could set', (name, milliseconds) => {
  expect(TIMING_READERS[name].read(`${milliseconds / 1000}s`)).toBe(milliseconds);
});
