import { PutCommand } from '@aws-sdk/lib-dynamodb';
import { openTable } from '../../lambda/store/table';
import { AwsError } from '../../sim/contracts';
import { type Duration, millis } from '../../sim/duration';
import type { Engine } from '../../sim/engine';
import type { Call } from '../../sim/engine/types';

/** Points a client of the SDK at the engine. */
export const clientConfigOf = ({ endpoint, surroundings }: Engine) => ({
  endpoint,
  region: surroundings.location.region,
  credentials: { accessKeyId: 'local', secretAccessKey: 'local' },
});

export async function putItem(engine: Engine, Item) {
  const { name, client } = openTable(engine.outputs.AuditTableName, clientConfigOf(engine));
  await client.send(new PutCommand({ TableName: name, Item })).finally(() => client.destroy());
}

/** Answers the calls that `matches` accepts with an error, until the function that it returns is called. */
export function refuse(
  engine: Engine,
  matches: (call: Call) => boolean,
  code = 'AccessDeniedException',
  message = 'Denied',
  status?: number,
) {
  return engine.intercept({
    before: (call) => (matches(call) ? { error: new AwsError(code, message, status) } : undefined),
  });
}

export const runFor = (engine: Engine, duration: Duration) =>
  engine.runUntil(engine.surroundings.scheduler.now() + millis(duration));

export const watchesIn = async (engine: Engine) => (await engine.scanTable()).filter(({ type }) => type === 'watch');
