/**
 * Carries out a rollback plan, for the command and for the automatic rollback. A whole task definition holds environment
 * values, so it is read here and not through the port, and nothing of it but its ARN leaves this file.
 */

import {
  DescribeTaskDefinitionCommand,
  type DescribeTaskDefinitionResponse,
  ECSClient,
  type ECSClientConfig,
  RegisterTaskDefinitionCommand,
  type RegisterTaskDefinitionRequest,
  type RegisterTaskDefinitionResponse,
  UpdateServiceCommand,
  type UpdateServiceRequest,
  type UpdateServiceResponse,
} from '@aws-sdk/client-ecs';
import { CLIENT_CONFIG } from '../aws/call';
import { givenPartOf } from '../aws/task-definitions';
import type { Subject } from '../core/subject';
import { clip } from '../core/words';
import { COPY_MAY_EXIST } from './pinned-copy';

export interface EcsWriter {
  /** With its tags. */
  describeDefinition(taskDefinition: string): Promise<DescribeTaskDefinitionResponse>;
  /** Needs `ecs:TagResource` too, if the definition has tags. */
  registerDefinition(request: RegisterTaskDefinitionRequest): Promise<RegisterTaskDefinitionResponse>;
  updateService(request: UpdateServiceRequest): Promise<UpdateServiceResponse>;
}

/** A connection can be dropped while Lambda is frozen or the command waits at its question, and a request on it fails. */
const NEW_CONNECTION_EACH_TIME = {
  ...CLIENT_CONFIG.requestHandler,
  httpAgent: { keepAlive: false },
  httpsAgent: { keepAlive: false },
};

/** Neither write takes a client token, so each is sent once: a retry could overwrite a fix that has landed meanwhile. */
export function ecsWriter(config: ECSClientConfig = {}): EcsWriter {
  const reads = new ECSClient({ ...CLIENT_CONFIG, ...config });
  const writes = new ECSClient({ ...config, requestHandler: NEW_CONNECTION_EACH_TIME, maxAttempts: 1 });
  return {
    describeDefinition: (taskDefinition) =>
      reads.send(new DescribeTaskDefinitionCommand({ taskDefinition, include: ['TAGS'] })),
    registerDefinition: (request) => writes.send(new RegisterTaskDefinitionCommand(request)),
    updateService: (request) => writes.send(new UpdateServiceCommand(request)),
  };
}

/** The parts of a plan that say what to write. */
export interface Steps {
  readonly type: 'deploy' | 'copy';
  readonly to: { readonly taskDefinition: string };
  readonly pins: readonly { readonly container: string; readonly image: string }[];
}

type Action = 'ecs:DescribeTaskDefinition' | 'ecs:RegisterTaskDefinition' | 'ecs:UpdateService';

interface Failure {
  readonly action: Action;
  /** Safe to print, log and store. */
  readonly error: string;
}

/** `registered` is the ARN of the copy, if one was made. Only `sent` and `unknown` can have changed the service. */
export type WriteOutcome = { readonly registered?: string } & (
  | { readonly type: 'sent'; readonly taskDefinition: string; readonly deploymentId?: string }
  | { readonly type: 'stopped'; readonly reason: string }
  | { readonly type: 'unchecked'; readonly thrown: unknown }
  | ({ readonly type: 'refused' } & Failure)
  | ({ readonly type: 'unknown'; readonly taskDefinition: string } & Failure)
);

/** `beforeUpdate` runs just before `UpdateService`, and may give a reason to stop. If it throws, the outcome is `unchecked`. */
export async function carryOut(
  writer: EcsWriter,
  subject: Pick<Subject, 'cluster' | 'name'>,
  plan: Steps,
  beforeUpdate: () => Promise<string | undefined>,
): Promise<WriteOutcome> {
  const registered = plan.type === 'copy' ? await registerCopy(writer, plan) : undefined;
  if (typeof registered === 'object') return { type: 'refused', ...registered };

  try {
    const reason = await beforeUpdate();
    if (reason !== undefined) return { type: 'stopped', reason, registered };
  } catch (thrown) {
    return { type: 'unchecked', thrown, registered };
  }

  const taskDefinition = registered ?? plan.to.taskDefinition;
  try {
    const { service } = await writer.updateService({ cluster: subject.cluster, service: subject.name, taskDefinition });
    const started = service?.deployments?.find(
      (each) => each.status === 'PRIMARY' && each.taskDefinition === service.taskDefinition,
    );
    return { type: 'sent', taskDefinition, deploymentId: started?.id, registered };
  } catch (error) {
    const failure = failureOf('ecs:UpdateService', error);
    return isRefusal(error)
      ? { type: 'refused', ...failure, registered }
      : { type: 'unknown', ...failure, taskDefinition, registered };
  }
}

/** Gives the copy's ARN. */
async function registerCopy(writer: EcsWriter, { to, pins }: Steps): Promise<string | Failure> {
  let action: Action = 'ecs:DescribeTaskDefinition';
  try {
    const original = await writer.describeDefinition(to.taskDefinition);
    const containers = original.taskDefinition?.containerDefinitions ?? [];
    const stray = pins.find(({ container }) => !containers.some(({ name }) => name === container));
    if (stray) return { action, error: `${to.taskDefinition} has no container ${stray.container}.` };

    action = 'ecs:RegisterTaskDefinition';
    const { taskDefinition } = await writer.registerDefinition(copyOf(original, pins));
    return taskDefinition?.taskDefinitionArn ?? { action, error: 'ECS did not name the copy.' };
  } catch (thrown) {
    const { error } = failureOf(action, thrown);
    const mayExist = action === 'ecs:RegisterTaskDefinition' && !isRefusal(thrown);
    return { action, error: mayExist ? `${error}. ${COPY_MAY_EXIST}` : error };
  }
}

/** `RegisterTaskDefinition` refuses the fields that ECS adds, tags that begin with `aws:`, and an empty list of tags. */
function copyOf(
  { taskDefinition = {}, tags = [] }: DescribeTaskDefinitionResponse,
  pins: Steps['pins'],
): RegisterTaskDefinitionRequest {
  const given = givenPartOf(taskDefinition);
  const ownTags = tags.filter(({ key = '' }) => !/^aws:/i.test(key));
  return {
    ...given,
    family: given.family,
    containerDefinitions: given.containerDefinitions?.map((each) => ({
      ...each,
      image: pins.find(({ container }) => container === each.name)?.image ?? each.image,
    })),
    ...(ownTags.length > 0 && { tags: ownTags }),
  };
}

type SdkError = Error & { readonly code?: string; readonly $metadata?: { readonly httpStatusCode?: number } };

/** After a timeout, a broken connection or a 5xx, ECS may have taken the call. */
function isRefusal(error: unknown): boolean {
  const status = (error as SdkError | undefined)?.$metadata?.httpStatusCode ?? 0;
  return status >= 400 && status < 500 && status !== 408;
}

/** Leaves out messages that can hold secrets: ECS can quote a definition's values, and the SDK a reply that it cannot parse. */
function failureOf(action: Action, thrown: unknown): Failure {
  const { name = 'Error', code, message } = (thrown ?? {}) as Partial<SdkError>;
  if (!isRefusal(thrown)) return { action, error: code ?? name };
  const isSafe = action !== 'ecs:RegisterTaskDefinition' || /AccessDenied|Throttl|ExpiredToken/.test(name);
  const words = isSafe
    ? message
    : "ECS's message is left out, since it can quote environment values. CloudTrail has it.";
  return { action, error: clip(`${name}: ${words}`, 500) };
}
