import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { ListTopicsCommand, PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { DeleteCommand, DynamoDBDocumentClient, PutCommand, QueryCommand } from '@aws-sdk/lib-dynamodb';

const table = DynamoDBDocumentClient.from(new DynamoDBClient());
const sns = new SNSClient();
const { TABLE: TableName, TOPIC: TopicArn, QUEUE: QueueUrl } = process.env;

const STEPS = {
  put: (input) => table.send(new PutCommand({ TableName, ...input })),
  query: async (input) => (await table.send(new QueryCommand({ TableName, ...input }))).Items,
  remove: (input) => table.send(new DeleteCommand({ TableName, ...input })),
  publish: (input) => sns.send(new PublishCommand({ TopicArn, ...input })),
  listTopics: () => sns.send(new ListTopicsCommand()),
  enqueue: (input) => new SQSClient().send(new SendMessageCommand({ QueueUrl, ...input })),
  putEvents: async (Entries) => (await new EventBridgeClient().send(new PutEventsCommand({ Entries }))).Entries,
  start: (input, { machine }) =>
    new SFNClient().send(new StartExecutionCommand({ stateMachineArn: machine, ...input })),
  sleep: (delay) => new Promise((resolve) => setTimeout(resolve, delay)),
  pad: (length) => 'x'.repeat(length),
  post: (url) => fetch(url, { method: 'POST', body: 'hello' }),
};

/** Does the steps that its event lists, and asks to be called again until it has done `rounds` of them. */
export async function handler(event) {
  const { steps = [], rounds = 1, wait = 60 } = event.detail;
  const results = [];
  for (const [step, input] of steps) results.push(await STEPS[step](input, event));
  return { detail: { steps, rounds: rounds - 1, wait }, results };
}
