import { scenarioNamed } from '../../sim/scenarios';
import { discrepancies } from '../../sim/scenarios/discrepancies';
import type { Scenario } from '../../sim/scenarios/scenario';
import { playDirectly } from '../../tools/direct/play';

/** The ten that take longest to play. `npm test` leaves them to `npm run test:long`. */
export const LONGEST = [
  'leftover-alert-outlives-an-expired-watch',
  'loop-hands-over',
  'twelve-deployments-leave-a-task',
  'protection-renewed-forever',
  'expires-while-blind',
  'interruptions-stop-being-replaced',
  'two-week-protected-cleanup',
  'flood-of-old-errors',
  'task-outlives-three-deployments',
  'twenty-services-fail-at-once',
].map(scenarioNamed);

/** One test for each scenario. `player` is `playDirectly`, or `play` for the synthesized stack. */
export function testScenarios(scenarios: readonly Scenario[], options = {}, player = playDirectly) {
  test.each(scenarios.map((scenario) => [scenario.name, scenario] as const))('%s', async (_name, scenario) => {
    expect(discrepancies(scenario, await player(scenario, options))).toEqual([]);
  });
}
