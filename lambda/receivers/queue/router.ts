/**
 * Moves a receiver's alerts from its message group to the group of each one's route. It posts nothing, so no address
 * can hold it up. Check cannot do this itself, because only Deliver may read the secret.
 */

import * as z from 'zod/mini';
import { forEachTeam } from '../../alerts/routing';
import { opensTest } from '../../alerts/test-alert';
import { isTimeToGiveUp } from '../../core/delivery';
import { list, maybe, number, text, texts } from '../../core/schema';
import { stableId } from '../format/ids';
import { type Addresses, endRoutes, nextRoute, REMEMBER_ROUTES_FOR, routeFor, ToldRoute } from '../routes';
import {
  ALL_DONE,
  type AlertEnvelope,
  alertsOf,
  type PostEnvelope,
  type Queued,
  QueuedEntry,
  type Remainder,
} from './envelope';
import { backOff, checkedAddresses } from './failures';
import type { GroupContext } from './group-store';
import { RECORD_SUFFIX, recordPage, routePage } from './incidents';

/** The router keeps no state. State format 1 posted straight from this group, and this is what it may have left. */
const Leftovers = z.object({
  /** By team, the alerts that were held for a digest. */
  lanes: maybe(list(z.tuple([text, z.object({ held: list(QueuedEntry), heldSince: number })]))),
  /** Envelopes and queue messages that were posted or held. */
  handled: maybe(texts),
});

export async function routeBatch(context: GroupContext, batch: readonly Queued[]): Promise<Remainder> {
  const { store } = context;
  const { lanes = [], handled = [] } = (await store.loadState(Leftovers, {})) ?? {};
  const waiting = store.waitForState(batch);
  if (waiting) return waiting;
  const digests = lanes
    .filter(([, { held }]) => held.length > 0)
    .map(([team, { held, heldSince: since }]) => ({
      id: stableId(team, since, held.length),
      since,
      team,
      digest: held,
    }));

  for (const [index, queued] of batch.entries()) {
    const { envelope, messageId, since } = queued;
    try {
      if (index === 0 && digests.length > 0) {
        for (const digest of digests) await routePost(context, digest);
        await store.saveState({ handled });
      }
      if (!handled.includes(envelope.id) && !handled.includes(messageId))
        await routePost(context, { ...envelope, since });
    } catch (error) {
      return { messages: batch.slice(index), delay: await backOff(context, error, queued) };
    }
  }
  return ALL_DONE;
}

async function routePost(context: GroupContext, envelope: PostEnvelope & { since: number }): Promise<void> {
  const { receiver, store } = context;
  if (isTimeToGiveUp(envelope.since, Date.now())) return store.giveUp(envelope, 'It could not be routed for 24 hours.');
  if ('message' in envelope && store.group.endsWith(RECORD_SUFFIX)) return recordPage(context, envelope);
  // Whoever sends a test may have fixed the secret a moment ago, so a test does not use the cache.
  const addresses = await checkedAddresses(context, alertsOf(envelope).some(opensTest));
  if (!('message' in envelope)) return store.forward(envelope, routeFor(envelope.team, addresses));
  return receiver.opensIncidents ? routePage(context, envelope, addresses) : routeAlert(context, envelope, addresses);
}

/** Remembers the routes that an alert has taken, because the secret may change before the alert ends. */
async function routeAlert(
  { receiver, store }: GroupContext,
  envelope: AlertEnvelope,
  addresses: Addresses,
): Promise<void> {
  const { message } = envelope;
  const keyOf = ({ alertId }: { alertId: string }): string => `told#${receiver.name}#${stableId(alertId)}`;
  const loads = alertsOf(envelope).map((alert) => store.load(keyOf(alert), z.array(ToldRoute), []));
  const told = (await Promise.all(loads)).flatMap((routes) => routes ?? []);
  if (message.state === 'resolved' || message.state === 'abandoned') {
    const copies = forEachTeam(message).reverse();
    const teams = copies.map(({ team }) => team);
    for (const { team, route } of endRoutes(teams, told, addresses))
      await store.forward({ ...envelope, team, message: copies[teams.indexOf(team)] ?? message }, route);
    return;
  }
  const route = nextRoute(message.team, told, addresses);
  await store.noteTestRoute(envelope, route, addresses);
  await store.forward(envelope, route);
  const others = told.filter((each) => each.team !== message.team || each.route !== route);
  await store.save(keyOf(message), [{ team: message.team, route }, ...others], Date.now() + REMEMBER_ROUTES_FOR);
}
