import { fiftyLeftovers } from '../../sim/scenarios/shared-leftovers';
import { testScenarios } from '../scenarios/runner';

testScenarios([fiftyLeftovers]);
