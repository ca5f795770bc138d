/** Gives each finding the watch whose record lists it, and the words that depend on whom it blames. */

import { canCure, type Finding, findingFor, listedOn, type OpenAlert, openAlert, type Report } from '../alerts/alert';
import { known } from '../core/read';
import { iso } from '../core/time';
import { newWatch } from '../core/watch';
import { moment } from '../core/words';
import { SCALED_TO_ZERO } from './endings';
import type { Look } from './look';
import { deployedId, originOf } from './origin';
import { currentOf, episodeOf } from './phase';
import { stopDeployment } from './rollout/words';
import type { Episode, ServiceState, ServiceWatch } from './state';
import { wayBack } from './way-back';

export function listFindings(found: readonly Finding[], look: Look): { state: ServiceState; findings: Finding[] } {
  let { state } = look;
  const findings: Finding[] = [];
  for (const finding of found.map((each) => withLentEvidence(each, found))) {
    const listing = finding.watch ?? watchFor(finding, { ...look, state });
    const episode = !listing && finding.holds ? newEpisode(finding, { ...look, state }) : undefined;
    if (episode) state = { ...state, watches: [...state.watches, episode], watchesOpened: episode.serial };
    const watch = state.watches.find(({ id }) => id === (listing ?? episode)?.id);
    if (watch)
      findings.push(finding.alert.about === 'subject' ? aboutService(finding, watch, look) : { ...finding, watch });
  }
  const hasLeftAlert = (watch: ServiceWatch): boolean =>
    listedOn(state.alerts, watch).some((alert) => {
      const finding = findingFor(findings, alert);
      return finding?.alert.about === 'subject' && finding.watch?.id !== watch.id;
    });
  const watches = state.watches.map((watch) => (hasLeftAlert(watch) ? { ...watch, leftAlertOpen: true } : watch));
  return { state: { ...state, watches }, findings };
}

/** The newest deployment lists what is wrong with the service, whichever deployment it began under. */
function watchFor({ alert, blames }: Finding, { state, rollout }: Look): ServiceWatch | undefined {
  const ofRollout = episodeOf(state, 'rolling-out');
  const current = currentOf(state);
  if (alert.about === 'rollout') return ofRollout;
  if (alert.about !== 'subject') return current;
  const staysWithRollout = ofRollout && openAlert(state.alerts, alert)?.watchId === ofRollout.id;
  if (!current || (rollout && (staysWithRollout || blames[0] === rollout.id))) return ofRollout;
  return current === state.memory?.closed
    ? (episodeOf(state, 'following') ?? (staysWithRollout ? ofRollout : undefined))
    : current;
}

function newEpisode({ alert, blames }: Finding, look: Look): Episode | undefined {
  const { state, observation, current, clock } = look;
  const open = (id: string): Omit<Episode, 'revision'> => ({
    ...newWatch(`${id}@${iso(clock.now)}`, state.watchesOpened + 1, clock.now, clock.now),
    serviceCreatedAt: known(observation.subject)?.createdAt,
  });
  if (alert.about === 'rollout' || !current || (look.rollout && blames[0] === look.rollout.id)) {
    const rollout = look.inProgress;
    if (typeof rollout === 'string') return undefined;
    const { id, taskDefinition } = rollout.revision;
    const origin = originOf(id, undefined, look);
    return {
      ...open(`${alert.about === 'rollout' ? 'stuck' : 'rollout'}:${id}`),
      revision: { id, taskDefinition },
      startedAt: rollout.startedAt,
      origin,
    };
  }
  const { id: followUpOf, target, source, origin } = current.watch;
  const { revision } = target;
  const isOwnOrigin = deployedId(current.watch) === revision.id;
  return {
    ...open(revision.id),
    revision,
    followUpOf,
    sources: source.revisions,
    origin: isOwnOrigin ? origin : undefined,
  };
}

/** A redeployment neither ends an alert nor takes the blame for it. */
function aboutService(found: Finding, listing: ServiceWatch, look: Look): Finding {
  const { alert } = found;
  const current = look.current?.watch;
  const open = openAlert(look.state.alerts, alert);
  const isOfRollout = look.rollout !== undefined && found.blames[0] === look.rollout.id;
  // After a failed deployment any revision may be at fault.
  const hasFailed = current?.result === 'failed' && !found.watch && !isOfRollout;
  const finding = hasFailed ? { ...found, holds: found.holds && !!open, blames: [] } : found;
  const isOwn = finding.blames[0] === current?.id;
  const earlier = listing.raised.includes(alert.kind) || (finding.holds && (isOwn || isOfRollout)) ? undefined : open;
  const report = (): Report => {
    const own = finding.report();
    const told = earlier ? ofEarlierDeployment(own, earlier, hasFailed) : own;
    if (isOfRollout) return { ...told, steps: [...told.steps, ...stopDeployment(look)] };
    // A newer deployment may have fixed an earlier one's trouble, unless this check shows that it goes on.
    const isBlamed = (isOwn && !earlier) || (finding.blames.length > 0 && finding.holds && !finding.isRecovering);
    const isCurable = current && isBlamed && finding.goingBack !== 'never' && canCure(alert, own.cause);
    return isCurable ? { ...told, steps: [...told.steps, ...wayBack(current, look)] } : told;
  };
  const endsAtZero = finding.cleared && known(look.observation.subject)?.desired === 0;
  return { ...finding, ...(endsAtZero && SCALED_TO_ZERO), watch: listing, report };
}

function ofEarlierDeployment(report: Report, { kind, cause, openedAt }: OpenAlert, hasFailed: boolean): Report {
  const origin = `This alert opened at ${moment(openedAt)}, for an earlier deployment, and the problem has not been seen to end.`;
  return {
    ...report,
    cause: report.cause === 'unknown' ? cause : report.cause,
    headline: hasFailed ? `still has its ${kind} alert after a deployment that failed` : report.headline,
    summary: hasFailed ? [origin] : [origin, ...report.summary],
  };
}

function withLentEvidence(larger: Finding, all: readonly Finding[]): Finding {
  const lent = all.flatMap(({ alert, lends }) => (lends && alert.silencedBy.includes(larger.alert) ? lends : []));
  const report = (): Report => {
    const own = larger.report();
    const parts = [own, ...lent];
    return { ...own, facts: parts.flatMap(({ facts }) => facts), steps: parts.flatMap(({ steps }) => steps) };
  };
  return { ...larger, report };
}
