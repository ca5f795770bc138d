import { GROUPS } from '../../sim/scenarios';
import { testScenarios } from './runner';

const WITH_A_FILE_OF_THEIR_OWN = ['Cleanup', 'Managed Daemons'];

describe.each(Object.entries(GROUPS).filter(([title]) => !WITH_A_FILE_OF_THEIR_OWN.includes(title)))(
  '%s',
  (_title, scenarios) => testScenarios(scenarios),
);
