import { observeService } from '../aws/service/observe';
import type { Sources } from '../aws/sources';
import { type Judgement, judge } from '../core/judge';
import type { JudgeSettings } from '../core/policy';
import type { Observation, SubjectRules } from '../core/rules';
import { serviceRules } from '../core/service/rules';
import type { SubjectState, Watch } from '../core/watch';

export type Examiner = (sources: Sources, state: SubjectState, settings: JudgeSettings) => Promise<Judgement>;

/** Joins a kind of subject's observer to its rules. */
function examiner<W extends Watch, M, O extends Observation>(
  observe: (sources: Sources, state: SubjectState<W, M>, now: number) => Promise<O>,
  rules: SubjectRules<W, M, O>,
): Examiner {
  return async (sources, stored, settings) => {
    // A state is stored under its subject's type, so only these rules have ever written it.
    const state = stored as SubjectState<W, M>;
    const observation = await observe(sources, state, Date.now());
    return judge(rules, state, observation, settings, Date.now());
  };
}

/** Observes a subject and judges what it sees. */
export const examine: Examiner = examiner(observeService, serviceRules);
