/** Pipelines depend on these. */
export const EXIT = {
  done: 0,
  error: 1,
  usage: 2,
  failed: 3,
  alerting: 4,
  timedOut: 5,
} as const;
