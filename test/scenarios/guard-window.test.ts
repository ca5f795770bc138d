import { GROUPS } from '../../sim/scenarios';
import { testScenarios } from './runner';

// The cleanups last for weeks, and have a file of their own so that they run beside these.
describe.each(Object.entries(GROUPS).filter(([title]) => title !== 'Cleanup'))('%s', (_title, scenarios) => {
  testScenarios(scenarios);
});
