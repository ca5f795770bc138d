/** Histories of several deployments, played directly: where plans and automatic rollbacks go. */

import { DEFAULT_START } from '../../../sim/defaults';
import { SETTINGS } from '../rollback/stories';
import type { Replay, TrialKind } from '../trial-kind';
import { breaches, measures, nameOf } from './invariants';
import { historyOf } from './plan';
import { runTrial, type Trial } from './trial';

const ABOUT_GOING_BACK = /--to |Not a way back|No rollback is offered|one step only|The trouble began|The alert was/;

function happeningsOf({ web, steps, mishaps, published }: Trial): Replay['happenings'] {
  return [
    ...web.deployments.slice(1).flatMap((deployment) => {
      const { startedAt, endedAt, status, target } = deployment;
      const name = nameOf(target.taskDefinition);
      return [
        { at: startedAt, text: `${name} starts: ${steps.get(deployment)?.change ?? 'an automatic rollback'}` },
        ...(endedAt ? [{ at: endedAt, text: `${name} ends ${status}` }] : []),
      ];
    }),
    ...mishaps.map(({ name, from, until }) => ({ at: from, text: `${name}, for ${(until - from) / 1000} s` })),
    ...published.map(({ at, message }) => ({
      at,
      text: message
        .split('\n')
        .filter((line, index) => index === 0 || ABOUT_GOING_BACK.test(line))
        .join('\n                '),
    })),
  ].map(({ at, text }) => ({ at: at - DEFAULT_START, text }));
}

export const historyTrials: TrialKind = {
  name: 'histories',
  settings: SETTINGS,
  faultsOf: (seed) => historyOf(seed).steps.flatMap(({ change, mishap }) => [change, ...(mishap ? [mishap.name] : [])]),
  async play(seed) {
    const history = historyOf(seed);
    const { steps, ...service } = history;
    const trial = await runTrial(history);
    return {
      plan: [service, ...steps].map((each) => JSON.stringify(each)),
      happenings: happeningsOf(trial),
      breaches: breaches(trial),
      measures: measures(trial),
    };
  },
};
