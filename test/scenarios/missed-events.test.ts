import { GROUPS, scenarioNamed } from '../../sim/scenarios';
import { testScenarios } from './runner';

testScenarios(GROUPS['Missed events']);

describe('if the completed event waits for the steady state', () => {
  testScenarios(['capacity-stall', 'unprotected-task-stays'].map(scenarioNamed), {
    assumptions: { completedEventAt: 'steady-state' },
  });
});
