/** A port that notes what AWS answers, and one that answers from those notes. */

import { asError, keepFields, namedError } from './call';
import { type Action, CALLS, type Input, type Output, type Port } from './port';

/** One call and what came of it. It has either `output` or `error`. */
interface RecordedAnswer {
  readonly action: string;
  readonly input: unknown;
  readonly output?: unknown;
  readonly error?: { readonly name: string; readonly message: string };
}

/** Only the fields that the call declares as `recorded`. Throws if the reply has the wrong shape. */
export function recordedPart(action: Action, output: unknown): unknown {
  const { recorded, standIn } = CALLS[action];
  const kept = keepFields(output, recorded, action);
  return standIn ? { ...(kept as object), ...standIn(output as never) } : kept;
}

/** Two requests that differ only in these fields ask the same question. */
const IGNORED_FIELDS = ['maxResults', 'MaxRecords', 'include', 'AlarmTypes', 'startTime', 'endTime'];

function comparablePart(value: unknown): unknown {
  if (typeof value === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)$/.test(value)) return undefined;
  if (Array.isArray(value)) return value.map((item) => JSON.stringify(comparablePart(item))).sort();
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value)
    .flatMap(([name, each]) => (IGNORED_FIELDS.includes(name) ? [] : [[name, comparablePart(each)] as const]))
    .filter(([, each]) => each !== undefined);
  return entries.length > 0 ? entries.sort(([a], [b]) => (a < b ? -1 : 1)) : undefined;
}

/** What a request asks about, whatever its page size, its time range and the order of its lists. */
function questionOf({ action, input }: RecordedAnswer): string {
  return JSON.stringify([action, comparablePart(JSON.parse(JSON.stringify(input)))]);
}

/** One look can ask one question over a few time ranges. */
const REQUESTS_PER_QUESTION = 8;

/** The latest answer to each request. A recording holds only the answers that changed this. */
export class Answers {
  readonly #byQuestion = new Map<string, RecordedAnswer[]>();

  /** Tells whether the answer differs from the last one to its question. */
  add(answer: RecordedAnswer): boolean {
    const question = questionOf(answer);
    const earlier = this.#byQuestion.get(question) ?? [];
    if (JSON.stringify(earlier[0]) === JSON.stringify(answer)) return false;
    this.#byQuestion.set(question, [answer, ...earlier].slice(0, REQUESTS_PER_QUESTION));
    return true;
  }

  /** The answer to this very request or, failing that, to the last one that asked the same question. */
  find(action: string, input: unknown): RecordedAnswer | undefined {
    const answers = this.#byQuestion.get(questionOf({ action, input })) ?? [];
    return (
      answers.find((each) => JSON.stringify(each.input) === JSON.stringify(input)) ??
      answers[0] ??
      this.#aboutFewerRevisions(action, input)
    );
  }

  /** An earlier release's recording asks only about revisions that the service no longer showed. A revision never changes. */
  #aboutFewerRevisions(action: string, input: unknown): RecordedAnswer | undefined {
    if (action !== 'ecs:DescribeServiceRevisions') return undefined;
    const arnsOf = (request: unknown): string[] => (request as Input<typeof action>).serviceRevisionArns ?? [];
    return [...this.#byQuestion.values()]
      .flatMap(([latest]) => (latest?.action === action ? [latest] : []))
      .findLast((answer) => arnsOf(answer.input).every((arn) => arnsOf(input).includes(arn)));
  }
}

/** Tells `note` of each call when it ends, with only the recorded part of its reply. */
export function recordingPort(port: Port, note: (answer: RecordedAnswer) => void): Port {
  return {
    now: () => port.now(),
    sleep: (milliseconds) => port.sleep(milliseconds),
    async call(action, input, deadline) {
      const output = await port.call(action, input, deadline).catch((error: unknown) => {
        const { name, message } = asError(error);
        note({ action, input, error: { name, message } });
        throw error;
      });
      note({ action, input, output: recordedPart(action, output) });
      return output;
    },
  };
}

/** Its clock begins at `startAt` and never waits. A request that the recording lacks fails, and is passed to `onUnanswered`. */
export function replayingPort(answers: Answers, startAt: number, onUnanswered: (action: Action) => void): Port {
  let now = startAt;
  return {
    now: () => now,
    async sleep(milliseconds) {
      now += milliseconds;
    },
    async call<A extends Action>(action: A, input: Input<A>): Promise<Output<A>> {
      const answer = answers.find(action, input);
      if (!answer) onUnanswered(action);
      const error = answer ? answer.error : { name: 'NotRecorded', message: 'The recording does not hold this read.' };
      if (error) throw namedError(error.name, error.message);
      return answer?.output as Output<A>;
    },
  };
}
