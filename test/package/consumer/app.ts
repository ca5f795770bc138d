import { App, Duration, Stack } from 'aws-cdk-lib';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { EcsWatchdog, type EcsWatchdogProps } from 'ecs-watchdog';

const app = new App({ outdir: 'cdk.out' });
const stack = new Stack(app, 'Platform');
const watchdog = new EcsWatchdog(stack, 'Watchdog', { stallAfter: Duration.minutes(20), slackSecret: 'slack' });
const onCall = new Role(stack, 'OnCall', { assumedBy: new AccountRootPrincipal() });

watchdog.addOutputs();
watchdog.grantQuery(onCall);
watchdog.table.grant(onCall, 'dynamodb:DescribeTable');
watchdog.stateMachine.grantRead(onCall);
watchdog.topic.addSubscription(new EmailSubscription('oncall@example.com'));
app.synth();

// @ts-expect-error: this compiles only if the types have decayed to `any`.
export const wrong: EcsWatchdogProps = { snsMinSeverity: 'loud' };
