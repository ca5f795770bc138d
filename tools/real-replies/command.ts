/** `npm run real-replies -- FOLDER`: exits with 1 if a reply recorded from real ECS crashes the product or is misread. */

import { isDeepStrictEqual } from 'node:util';
import { explain } from '../../cli/errors';
import { columns, toJson } from '../../cli/output';
import { runOnFolder } from '../run';
import { type Comparison, checkService, checkTask, checkTaskDefinition } from './checks';
import { readReply, replyFiles } from './replies';

async function compareAll(folder: string): Promise<(Comparison & { file: string })[]> {
  const replies = replyFiles(folder).map((file) => {
    try {
      return { file, services: [], tasks: [], ...readReply(folder, file) };
    } catch (error) {
      throw new Error(`${file} is not a recorded reply: ${explain(error)}`);
    }
  });
  if (replies.length === 0) throw new Error(`${folder} holds no file named like ecs.DescribeServices_1.json.`);
  const allTasks = replies.flatMap(({ tasks }) => tasks);
  const results = [];
  for (const { file, services, tasks, taskDefinition } of replies) {
    const comparisons = await Promise.all([
      ...services.map((service) => checkService(service, allTasks)),
      ...tasks.map(checkTask),
      ...(taskDefinition ? [checkTaskDefinition(taskDefinition)] : []),
    ]).then(
      (each) => [...each.flat(), { topic: 'No crash', said: 'none', read: 'none' }],
      (error: Error) => [{ topic: 'No crash', said: 'none', read: error.stack }],
    );
    results.push(...comparisons.map((comparison) => ({ ...comparison, file })));
  }
  const services = replies.flatMap((reply) => reply.services).length;
  const definitions = replies.filter(({ taskDefinition }) => taskDefinition).length;
  console.log(
    `${replies.length} replies: ${services} services, ${allTasks.length} tasks, ${definitions} task definitions\n`,
  );
  return results;
}

runOnFolder('real-replies', async (folder) => {
  const results = await compareAll(folder);
  const wrong = results.filter(({ said, read }) => !isDeepStrictEqual(said, read));
  const rows = [...new Set(results.map(({ topic }) => topic))].map((topic) => [
    topic,
    ...[results, wrong].map((list) => String(list.filter((each) => each.topic === topic).length)),
  ]);
  console.log(columns(['WHAT', 'CHECKED', 'WRONG'], rows));
  for (const { file, topic, said, read } of wrong)
    console.log(`\n${toJson(file)}: ${topic}\n  the reply says ${toJson([said])}\n  it was read as ${toJson([read])}`);
  return wrong.length === 0;
});
