/** The token buckets that operations of several kinds share. */

import type { RateLimit } from './endpoint';

export const SERVICE_READS: RateLimit = { burst: 100, refillPerSecond: 20 };
export const CLUSTER_RESOURCE_READS: RateLimit = { burst: 100, refillPerSecond: 20 };
export const DEPLOYMENT_READS: RateLimit = { burst: 50, refillPerSecond: 20 };
export const REVISION_READS: RateLimit = { burst: 50, refillPerSecond: 20 };
