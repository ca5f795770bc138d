/** The app that the built command's `demo` runs: the same stacks, without cdk-nag, which an install does not have. */

import { App } from 'aws-cdk-lib';
import { addStacks } from '../lib/app';

const app = new App({ autoSynth: false });
addStacks(app);
app.synth();
