/** A process that runs each job that its parent sends, and answers with the results. */

import { type Job, type Result, runJob } from './jobs';

export type Answer = { readonly results: Result[] } | { readonly error: string };

process.on('message', async (job: Job) => {
  const answer: Answer = await runJob(job).then(
    (results) => ({ results }),
    (error: Error) => ({ error: error.stack ?? String(error) }),
  );
  process.send?.(answer);
});
