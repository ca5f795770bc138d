import * as z from 'zod';
import { operation } from './endpoint';
import { clusterOf, clusterReference, pageSize, pageToken } from './request';

export const ListDaemons = operation({
  limit: { burst: 100, refillPerSecond: 20 },
  input: z.strictObject({ clusterArn: clusterReference, maxResults: pageSize(100), nextToken: pageToken }),
  resources: () => ['*'],
  reply(account, input) {
    clusterOf(account, input.clusterArn);
    return { daemonSummariesList: [] };
  },
});
