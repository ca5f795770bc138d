import { discrepancies } from '../../sim/scenarios/discrepancies';
import type { Scenario } from '../../sim/scenarios/scenario';
import { type PlayOptions, play } from '../../sim/world';

export function testScenarios(scenarios: readonly Scenario[], options: PlayOptions = {}) {
  test.each(scenarios.map((scenario) => [scenario.name, scenario] as const))('%s', async (_name, scenario) => {
    expect(discrepancies(scenario, await play(scenario, options))).toEqual([]);
  });
}
