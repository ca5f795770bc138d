import { Aws, CfnOutput, Duration, Stack } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { CHECK_TIMEOUT_SECONDS, ENV, INDEX, STACK_OUTPUT } from '../lambda/core/names';
import { DEFAULT_SWEEP_EVERY } from '../lambda/core/settings/timing';
import { createAlarmRules } from './alarm-rules';
import { createAlarms, permitAlarms } from './alarms';
import { createAlertTopic, warnOfNoReceiver } from './alert-topic';
import { createAuditTable, tableKeyUse } from './audit-table';
import { connectCentralBus, createForward } from './central-bus';
import { createDashboard } from './dashboard';
import { createDeliver } from './deliver';
import { createEventRules } from './event-rules';
import { addToEnvironments, Handler, handlersUnder } from './handler';
import { createDeadLetterQueue, createIngest } from './ingest';
import { allow, permitCheck, permitHandOver, permitOpen, permitSweep } from './permissions';
import type { EcsWatchdogProps } from './props';
import { addRollbackOutputs, createRollback } from './rollback';
import { configureLogGroups, configureRoles, permitKeyUse } from './security';
import { settingsFromProps } from './settings/from-props';
import { kindsOn } from './settings/kinds';
import type { Settings } from './settings/table';
import { runtimeSettings } from './settings/to-runtime';
import { createStateMachine } from './state-machine';
import { createSweep } from './sweep';

/**
 * Watches every ECS deployment of its account and Region after ECS calls it successful. It only reads ECS, unless
 * `rollback` is `on`.
 *
 * Logical ids follow the construct's path, so moving or renaming it in a deployed stack starts a new audit table.
 */
export class EcsWatchdog extends Construct {
  /** The audit table, which outlives the stack. */
  readonly table: ITable;
  /** Gets every alert as plain text, with attributes for filter policies. */
  readonly topic: ITopic;
  /** Runs one execution for each subject that is being watched. */
  readonly stateMachine: IStateMachine;
  private readonly receiversWithSecrets: readonly string[];
  private readonly settings: Settings;

  constructor(scope: Construct, id: string, props: EcsWatchdogProps = {}) {
    super(scope, id);
    const settings = settingsFromProps(props, Stack.of(this).region);
    const kinds = kindsOn(settings);

    const table = createAuditTable(this, settings);
    const topic = createAlertTopic(this, settings);
    const deadLetters = createDeadLetterQueue(this);

    const environment = {
      [ENV.table]: table.tableName,
      [ENV.topic]: topic.topicArn,
      [ENV.deadLetters]: deadLetters.queueUrl,
      [ENV.settings]: JSON.stringify(runtimeSettings(settings)),
    };
    const deliver = createDeliver(this, { settings, table, topic, environment });
    const rollback = createRollback(this, { settings, table, environment });
    const open = new Handler(this, 'Open', {
      bundle: 'open',
      description: 'Makes a new execution the owner of the subject that its event names.',
      timeout: Duration.seconds(60),
      environment,
    });
    const check = new Handler(this, 'Check', {
      bundle: 'check',
      description: 'Observes a subject, judges its watches, records them and sends their alerts.',
      timeout: Duration.seconds(CHECK_TIMEOUT_SECONDS),
      environment: {
        ...environment,
        ...(deliver && { [ENV.chatQueue]: deliver.queue.queueUrl }),
        ...(rollback && { [ENV.rollbackQueue]: rollback.queue.queueUrl }),
      },
    });
    const stateMachine = createStateMachine(this, { open, check });
    deliver?.handler.function.addEnvironment(ENV.stateMachine, stateMachine.stateMachineArn);
    const ingest = createIngest(this, {
      table,
      stateMachine,
      deadLetters,
      environment: { ...environment, ...(rollback && { [ENV.rollbackRole]: rollback.handler.role.roleName }) },
    });
    createEventRules(this, { kinds, stateMachine, inbox: ingest.queue, deadLetters });
    const sweepEvery = Duration.minutes(Duration.millis(settings.sweepEvery ?? DEFAULT_SWEEP_EVERY).toMinutes());
    const sweep = createSweep(this, { stateMachine, environment, sweepEvery });

    permitOpen(open, { kinds, table, deadLetters });
    permitCheck(check, { kinds, table, topic, settings, chatQueue: deliver?.queue });
    if (rollback) allow(check, ['sqs:SendMessage'], [rollback.queue.queueArn]);
    const centralBusFaults = connectCentralBus(check, settings.eventBusArn);
    permitHandOver(check, stateMachine);
    permitSweep(sweep, { kinds, table, stateMachine });

    const topics = deliver?.amazonQTopic ? [topic, deliver.amazonQTopic] : [topic];
    const alarms = createAlarms(this, {
      stateMachine,
      sweep,
      sweepEvery,
      deadLetters,
      featureFaults: [...ingest.faults, ...(deliver?.faults ?? []), ...centralBusFaults],
      topics,
      runbookUrl: settings.runbookUrl,
    });
    permitAlarms(this, topics, settings.topicKey);
    const forward = createForward(this, settings.eventBusArn, environment);
    createAlarmRules(this, { alarms, deliver, forward });
    if (settings.dashboard ?? true) {
      createDashboard(this, {
        alarms,
        stateMachine,
        handlers: [ingest.handler, open, check, sweep, deliver?.handler, rollback?.handler, forward].flatMap(
          (each) => each ?? [],
        ),
      });
    }

    // These apply to all that was made above.
    const keyUse = tableKeyUse(table);
    const tableUsers = handlersUnder(this).filter((handler) => handler !== forward);
    if (keyUse) permitKeyUse(this, 'TableKeyAccess', keyUse, tableUsers, [table]);
    configureLogGroups(this, settings);
    configureRoles(this, settings);
    warnOfNoReceiver(topic, settings);

    this.settings = settings;
    this.table = table;
    this.topic = topic;
    this.stateMachine = stateMachine;
    this.receiversWithSecrets = deliver?.receiversWithSecrets ?? [];
  }

  /** Gives the stack the outputs by which the command line finds this watchdog. A stack can have them only once. */
  addOutputs(): void {
    const stack = Stack.of(this);
    const { table, topic, stateMachine } = this;
    new CfnOutput(stack, STACK_OUTPUT.table, { value: table.tableName, description: 'The audit table' });
    new CfnOutput(stack, STACK_OUTPUT.topic, { value: topic.topicArn, description: 'The topic that gets every alert' });
    new CfnOutput(stack, STACK_OUTPUT.stateMachine, { value: stateMachine.stateMachineArn, description: 'The loop' });
    addRollbackOutputs(stack, this.settings);
    // A StackSet names the stack only when it deploys it.
    addToEnvironments(this, ENV.stack, Aws.STACK_NAME);
    const value = this.receiversWithSecrets.join(',');
    if (value)
      new CfnOutput(stack, STACK_OUTPUT.receiversWithSecrets, { value, description: 'For the doctor command' });
  }

  /** Lets `grantee` run `status`, `history`, `show` and `report`. It allows no Scan and no write. */
  grantQuery(grantee: IGrantable): Grant {
    const allow = (action: string, ...resourceArns: string[]): Grant =>
      Grant.addToPrincipal({ grantee, actions: [action], resourceArns });
    const { tableArn } = this.table;
    this.grantTableKey(grantee);
    return (
      allow('dynamodb:Query', tableArn, `${tableArn}/index/*`)
        .combine(allow('dynamodb:GetItem', tableArn))
        .combine(allow('cloudformation:DescribeStacks', Stack.of(this).stackId))
        // `status` lists alarms by prefix, so its request names no alarm.
        .combine(allow('cloudwatch:DescribeAlarms', '*'))
    );
  }

  /**
   * Lets `grantee` run `mute` and `unmute`. It allows no write to the table or to ECS: the commands start an execution,
   * which does the writing. The same permission can send a test alert.
   */
  grantMute(grantee: IGrantable): Grant {
    const allow = (actions: string[], resourceArn: string, leadingKeys?: string[]): Grant =>
      Grant.addToPrincipal({
        grantee,
        actions,
        resourceArns: [resourceArn],
        conditions: leadingKeys && { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': leadingKeys } },
      });
    const { tableArn } = this.table;
    this.grantTableKey(grantee);
    return (
      allow(['states:StartExecution'], this.stateMachine.stateMachineArn)
        .combine(allow(['dynamodb:GetItem'], tableArn, ['service#*', 'daemon#*', 'cluster#*']))
        .combine(allow(['dynamodb:Query'], tableArn, ['name#*']))
        .combine(allow(['dynamodb:Query'], `${tableArn}/index/${INDEX.live.name}`))
        .combine(allow(['cloudformation:DescribeStacks'], Stack.of(this).stackId))
        // These tell whether the subject exists, and have no resource type.
        .combine(allow(['ecs:ListClusters', 'ecs:ListServices', 'ecs:ListDaemons'], '*'))
    );
  }

  private grantTableKey({ grantPrincipal }: IGrantable): void {
    const keyUse = tableKeyUse(this.table);
    if (keyUse) grantPrincipal.addToPrincipalPolicy(keyUse);
  }
}
