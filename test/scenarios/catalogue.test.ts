import { GROUPS, SCENARIOS } from '../../sim/scenarios';
import { LONGEST, testScenarios } from './runner';

test('no two scenarios share a name, by which the demo and the tests find one', () => {
  const names = SCENARIOS.map(({ name }) => name);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

describe.each(Object.entries(GROUPS))('%s', (_title, scenarios) =>
  testScenarios(scenarios.filter((scenario) => !LONGEST.includes(scenario))),
);
