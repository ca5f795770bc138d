import { App } from 'aws-cdk-lib';
import { addStacks } from '../lib/app';
import { checkWithNag } from '../lib/nag';
import { SettingsError } from '../lib/settings/error';

try {
  const app = new App({ autoSynth: false });
  checkWithNag(app, addStacks(app, process.env.CDK_DEFAULT_REGION));
  app.synth();
} catch (error) {
  if (!(error instanceof SettingsError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
