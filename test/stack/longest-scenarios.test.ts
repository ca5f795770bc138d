import { fiftyLeftovers } from '../../sim/scenarios/shared-leftovers';
import { LONGEST, testScenarios } from '../scenarios/runner';

testScenarios([...LONGEST, fiftyLeftovers]);
