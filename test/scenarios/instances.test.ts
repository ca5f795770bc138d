import { instances } from '../../sim/scenarios/instances';
import { testScenarios } from './runner';

testScenarios(instances);
