/** Finds the `aws` commands in alerts, and tells which are the same but for their names, ids and times. */

import type { ServiceSpec } from '../../sim/ecs/service';
import type { PublishedMessage } from '../../sim/engine';
import { scenarioNamed } from '../../sim/scenarios';
import type { Scenario } from '../../sim/scenarios/scenario';
import { playDirectly } from '../direct/play';

/** The values of these options are written by us, so each makes a form of its own. */
const LITERAL = /^--(query|metric-name|(extended-)?statistics|(desired-)?status|include|stop-type|alarm-types)$/;
const SHELL_WORD = /(?:'[^']*'|\\.|[^\s'\\])+/g;

export function commandsIn({ message }: Pick<PublishedMessage, 'message'>): string[] {
  return message.match(/(?<=^ +)aws .*/gm) ?? [];
}

export function formOf(command: string): string {
  const words: string[] = command.match(SHELL_WORD) ?? [];
  const form = words.slice(0, 3);
  let option = '';
  for (const word of words.slice(3)) {
    if (word.startsWith('--')) option = word;
    if (option !== '--region' && (word === option || LITERAL.test(option))) form.push(word);
  }
  return form.join(' ');
}

/** An alert of a scenario, and the forms to try when it has been sent. */
export interface Occasion {
  readonly scenario: Scenario;
  /** Milliseconds from T. */
  readonly after: number;
  readonly forms: string[];
  /** All that each of them must print. */
  readonly shows?: string;
}

/** Plays every scenario directly, and gives each form to the alert that prints it soonest. */
export async function collectOccasions(scenarios: readonly Scenario[]): Promise<Occasion[]> {
  const soonest = new Map<string, Occasion>();
  for (const scenario of scenarios) {
    const { published, origin } = await playDirectly(scenario);
    for (const alert of published) {
      const occasion = { scenario, after: alert.at - origin, forms: [] };
      for (const form of commandsIn(alert).map(formOf)) {
        if (occasion.after < (soonest.get(form)?.after ?? Infinity)) soonest.set(form, occasion);
      }
    }
  }
  for (const [form, { forms }] of soonest) forms.push(form);
  return [...new Set(soonest.values())];
}

const TRACEBACK = ['Traceback (most recent call last):', '  File "/app/jobs.py", line 7, in run', "KeyError: 'sku'"];
const PLAIN = ['ERROR could not charge the card'];

/** A shell would take the rest of its name for a comment or a variable. */
const AWKWARD = {
  logDriver: 'awslogs',
  options: { 'awslogs-group': '#jobs', 'awslogs-stream-prefix': "$it's" },
} as const;

async function occasionsOf(lines: readonly string[], spec: Partial<ServiceSpec>): Promise<Occasion[]> {
  const occasions = await collectOccasions([
    {
      ...scenarioNamed('new-traceback'),
      *story(ecs) {
        const service = ecs.runningService({ name: 'workers', desired: 3, ...spec }, '20d');
        ecs.logs(service, { line: 'INFO took a job', every: '10s', fromAge: '900ms' });
        ecs.logs(service, { line: 'ERROR GET /health: no such route', every: '10s', fromAge: '1500ms' });
        const deployment = service.deploy();
        ecs.logs(deployment.destination, { lines, every: '10s', fromAge: '1s' });
        yield deployment;
      },
    },
  ]);
  return occasions.flatMap((occasion) => {
    const forms = occasion.forms.filter((form) => form.startsWith('aws logs filter-log-events'));
    return forms.length > 0 ? { ...occasion, forms, shows: `${lines.join('\n')}\n` } : [];
  });
}

/** Stories whose alert prints a command that must show one error's lines, and none of those around it. */
export async function logLineOccasions(): Promise<Occasion[]> {
  const occasions = [
    ...(await occasionsOf(TRACEBACK, {})),
    ...(await occasionsOf(PLAIN, { logConfiguration: AWKWARD })),
  ];
  if (occasions.length < 2) throw new Error('A new error was told with no command that shows its lines.');
  return occasions;
}
