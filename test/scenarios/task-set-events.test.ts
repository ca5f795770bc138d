import { GROUPS } from '../../sim/scenarios';
import { testScenarios } from './runner';

describe('if services with task sets emit deployment events', () => {
  testScenarios(GROUPS['Task sets'], { assumptions: { taskSetDeploymentEvents: 'emitted' } });
});
