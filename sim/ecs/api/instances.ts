import * as z from 'zod';
import { operation } from './endpoint';
import { clusterOf, clusterReference, nameOf, pageSize, pageToken } from './request';

export const ListContainerInstances = operation({
  limit: { burst: 100, refillPerSecond: 20 },
  input: z.strictObject({
    cluster: clusterReference,
    status: z.string().optional(),
    maxResults: pageSize(100),
    nextToken: pageToken,
  }),
  resources: (account, input) => [account.context.arn(`cluster/${nameOf(input.cluster)}`)],
  reply(account, input) {
    clusterOf(account, input.cluster);
    return { containerInstanceArns: [] };
  },
});
