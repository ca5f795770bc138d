import { type Subject, subjectKey } from '../../lambda/core/subject';
import type { SweepProgress } from '../../lambda/core/sweep-progress';
import { SECOND } from '../../lambda/core/time';
import { check } from '../../lambda/loop/check';
import { ingest } from '../../lambda/loop/ingest';
import { open } from '../../lambda/loop/open';
import type { Runtime } from '../../lambda/loop/runtime';
import { sweep } from '../../lambda/loop/sweep';
import type { SweepRuntime } from '../../lambda/loop/sweep-run';
import { enabledReceivers } from '../../lambda/receivers';
import { rollBack } from '../../lambda/rollback/automatic';
import type { BusEvent, ServiceModel, Surroundings } from '../../sim/contracts';
import type { CallRecord, Execution, QueueMessage } from '../../sim/engine';
import type { Clock } from '../../sim/engine/clock';
import { emptyLine, MemoryStates, memoryAlarms, memoryInboxes, memoryRollbacks, modelWriter } from './memory-stores';
import { DIRECT_ROLE, modelPort } from './model-port';
import { Outputs } from './outputs';
import type { Wiring } from './wiring';

/** From EventBridge to a running function. */
const DELIVERY = 100;

/** Gives the parts of the runtime to replace, such as a store that fails. */
export type Alter = (runtime: Runtime) => Partial<Runtime>;

/** The product's Ingest, Open, Check, Sweep and Rollback on a virtual clock, with no bundle, HTTP, table or state machine. */
export class DirectStack {
  readonly outputs: Outputs;
  readonly executions: Execution[] = [];
  readonly calls: CallRecord[] = [];
  readonly deadLetters: QueueMessage[] = [];
  readonly #runtime: Runtime & SweepRuntime;

  constructor(
    private readonly clock: Clock,
    surroundings: Surroundings,
    private readonly wiring: Wiring,
    models: Readonly<Record<string, ServiceModel>>,
    alter?: Alter,
  ) {
    const { partition, region, account } = surroundings.location;
    const outputs = new Outputs(surroundings, wiring.settings);
    const states = new MemoryStates();
    const wakes = new Set<string>();
    let progress: SweepProgress | undefined;
    const running = (test: (loop: (typeof states.all)[number]) => boolean): Subject[] =>
      states.all.filter((loop) => loop.owner && test(loop)).map(({ state }) => state.subject);

    this.outputs = outputs;
    const runtime: Runtime & SweepRuntime = {
      settings: { ...wiring.settings, receivers: enabledReceivers(wiring.settings.minSeverity) },
      port: modelPort(clock, models, this.calls),
      arnPrefix: `arn:${partition}:ecs:${region}:${account}:`,
      states,

      inboxes: memoryInboxes(),
      alarms: memoryAlarms(),
      pacer: emptyLine(() => clock.now()),
      rollbacks: memoryRollbacks(),
      records: outputs,
      rollbackRole: DIRECT_ROLE,
      requestRollback: async (subject) =>
        this.#soon(async () => rollBack(this.#runtime, await states.load(subject), modelWriter(this.#runtime.port))),
      progress: {
        load: async () => progress,
        async save(next) {
          progress = next;
        },
      },
      live: {
        loopsDueBefore: async (time) => running(({ dueAt = 0 }) => dueAt < time),
        countOpenWatches: async () => states.all.flatMap(({ state }) => state.watches).length,
      },
      // Played directly, no look waits in line.
      awaitingFirstLook: async () => [],
      startLoop: async (subject) => this.#start({ subject: subjectKey(subject) }),
      wake: async (subject, version) => {
        const name = `${subjectKey(subject)} ${version}`;
        if (!wakes.has(name)) this.#start({ subject: subjectKey(subject), woken: true });
        wakes.add(name);
      },
      keepDeadLetter: async (input, reason) => {
        const message = { queue: 'DeadLetters', messageId: '', body: JSON.stringify(input), groupId: undefined };
        this.deadLetters.push({ ...message, at: clock.now(), attributes: { reason } });
      },
      async addToTimeline(subject, entry) {
        const audit = outputs.channelsFor(subject).find(({ name }) => name === 'audit');
        await audit?.deliver({ type: 'timeline', entry }, 0);
      },
      channelsFor: (subject) => outputs.channelsFor(subject),
    };
    this.#runtime = { ...runtime, ...alter?.(runtime) };
  }

  /** Passes an event through the template's rules. */
  receive(event: BusEvent): void {
    const body = JSON.stringify(event);
    const delivered: unknown = JSON.parse(body);
    for (const { target } of this.wiring.rules.filter(({ matches }) => matches(delivered))) {
      if (target === 'loop') this.#start(JSON.parse(body));
      else
        this.#soon(async () => {
          const failed = await ingest(this.#runtime, [{ messageId: event.id, body }]);
          if (failed.length > 0) throw new Error(`Ingest failed on ${body}`);
        });
    }
  }

  startSweeping(): void {
    this.clock.after(this.wiring.sweepEvery, () => {
      this.#soon(() => sweep(this.#runtime));
      this.startSweeping();
    });
  }

  #start(input: unknown): void {
    const arn = `execution-${this.executions.length + 1}`;
    const startedAt = this.clock.now();
    const counts = { transitions: 0, historySize: 0 };
    const execution: Execution = {
      arn,
      name: arn,
      input: JSON.stringify(input),
      startedAt,
      status: 'RUNNING',
      ...counts,
    };
    this.executions.push(execution);
    this.#soon(async () => {
      let loop = await open(this.#runtime, { input, executionId: arn });
      while (!loop.finished) {
        await this.clock.sleep(loop.waitSeconds * SECOND);
        loop = await check(this.#runtime, { loop, executionId: arn, stateMachineArn: '' });
      }
      execution.status = 'SUCCEEDED';
    });
  }

  /** Nothing here can fail but the product's own code, so an error ends the run and is not retried. */
  #soon(work: () => Promise<void>): void {
    this.clock.after(DELIVERY, () => work().catch((error: unknown) => this.clock.hold(Promise.reject(error))));
  }
}
