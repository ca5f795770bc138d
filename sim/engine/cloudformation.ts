import { AwsError, type Permission, type ServiceModel } from '../contracts';
import type { StackAccount } from './account';
import { arnOf, RESOURCE_TYPES } from './resource-types';
import type { Json } from './types';
import { UnsupportedError } from './unsupported';

export function noSuchStack(name: unknown): AwsError {
  return new AwsError('ValidationError', `Stack with id ${name} does not exist`);
}

/** CloudFormation, as far as reading the outputs and resources of the one stack. */
export class CloudFormation implements ServiceModel {
  constructor(private readonly account: StackAccount) {}

  permissionsFor(operation: string, { StackName = '*' }: Json): Permission[] {
    if (!/^DescribeStack(Resource)?s$/.test(operation)) throw new UnsupportedError(`CloudFormation's ${operation}`);
    const resource = arnOf(this.account.location, 'cloudformation', `stack/${StackName}/*`);
    return [{ action: `cloudformation:${operation}`, resource }];
  }

  handle(operation: string, input: Json): object {
    const { stack } = this.account;
    const { StackName = stack.name } = input;
    if (StackName !== stack.name) throw noSuchStack(StackName);
    if (operation === 'DescribeStackResources') {
      const StackResources = Object.keys(RESOURCE_TYPES).flatMap((ResourceType) =>
        stack.resources(ResourceType).map(({ logicalId, ref }) => ({
          StackName,
          LogicalResourceId: logicalId,
          PhysicalResourceId: ref,
          ResourceType,
          ResourceStatus: 'CREATE_COMPLETE',
        })),
      );
      return { StackResources };
    }
    const Outputs = Object.entries(stack.outputs()).map(([OutputKey, OutputValue]) => ({ OutputKey, OutputValue }));
    return { Stacks: [{ StackName, StackStatus: 'CREATE_COMPLETE', Outputs }] };
  }
}
