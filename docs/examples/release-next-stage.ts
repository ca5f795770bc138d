import { Duration } from 'aws-cdk-lib';
import type { IPipeline } from 'aws-cdk-lib/aws-codepipeline';
import { Rule } from 'aws-cdk-lib/aws-events';
import { SfnStateMachine } from 'aws-cdk-lib/aws-events-targets';
import { Choice, Condition, DefinitionBody, StateMachine, Wait, WaitTime } from 'aws-cdk-lib/aws-stepfunctions';
import { CallAwsService } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';

export interface ReleaseNextStageProps {
  readonly cluster: string;
  readonly service: string;
  readonly pipeline: IPipeline;
  /** The stage, and the manual approval in it, at which the pipeline waits after it has deployed the service. */
  readonly stage: string;
  readonly approval: string;
}

/** Approves a pipeline's waiting action once the service's new revision has all its tasks. */
export class ReleaseNextStage extends Construct {
  constructor(scope: Construct, id: string, { cluster, service, pipeline, stage, approval }: ReleaseNextStageProps) {
    super(scope, id);
    const action = `$states.result.StageStates[StageName = '${stage}'].ActionStates[ActionName = '${approval}']`;
    const find = CallAwsService.jsonata(this, 'Find the approval', {
      service: 'codepipeline',
      action: 'getPipelineState',
      parameters: { Name: pipeline.pipelineName },
      iamResources: [pipeline.pipelineArn],
      outputs: { tokens: `{% [${action}.LatestExecution[Status = 'InProgress'].Token] %}` },
    });
    const approve = CallAwsService.jsonata(this, 'Approve it', {
      service: 'codepipeline',
      action: 'putApprovalResult',
      parameters: {
        PipelineName: pipeline.pipelineName,
        StageName: stage,
        ActionName: approval,
        Token: '{% $states.input.tokens[0] %}',
        Result: { Status: 'Approved', Summary: `${cluster}/${service} has reached its target.` },
      },
      iamResources: [`${pipeline.pipelineArn}/${stage}/${approval}`],
    });
    // The event can come before the pipeline has moved on to the approval.
    const isWaiting = Choice.jsonata(this, 'Is it waiting?')
      .when(Condition.jsonata('{% $count($states.input.tokens) > 0 %}'), approve)
      .otherwise(Wait.jsonata(this, 'Wait', { time: WaitTime.duration(Duration.seconds(20)) }).next(find));
    const release = new StateMachine(this, 'Release', {
      definitionBody: DefinitionBody.fromChainable(find.next(isWaiting)),
      timeout: Duration.minutes(5),
    });

    new Rule(this, 'TargetReached', {
      eventPattern: {
        source: ['ecs-watchdog'],
        detailType: ['Target Reached'],
        // A rollback reaches its target too, and must release nothing.
        detail: { version: [1], cluster: [cluster], subject: [service], result: ['succeeded'] },
      },
      targets: [new SfnStateMachine(release)],
    });
  }
}
