import { GROUPS } from '../../sim/scenarios';
import { testScenarios } from './runner';

testScenarios(GROUPS.Cleanup);
