/**
 * Routing for a pager. Only the address that opened an incident can resolve it, so each route taken must be on record.
 *
 * A page never waits for the table. The record is kept by a message group of its own, which does wait. An alert's end
 * passes through that group too, and so finds every earlier route on record.
 */

import * as z from 'zod/mini';
import { type AlertMessage, isAtLeast, SEVERITIES, Severity } from '../../alerts/alert';
import { forEachTeam } from '../../alerts/routing';
import type { Refusal } from '../../core/delivery';
import { stableId } from '../format/ids';
import { RetryError } from '../receiver';
import { type Addresses, originalAddress, REMEMBER_ROUTES_FOR, type Route, routeFor, ToldRoute } from '../routes';
import type { AlertEnvelope, PostEnvelope } from './envelope';
import type { GroupContext } from './group-store';

/** Follows the receiver's name in the name of the group that keeps the record. */
export const RECORD_SUFFIX = '#record';

const IncidentRecord = z.object({
  pages: z.array(z.extend(ToldRoute, { severity: Severity })),
  ended: z.optional(z.boolean()),
});
type IncidentRecord = z.infer<typeof IncidentRecord>;

const LOST_ADDRESS: Refusal = {
  outcome: 'refused',
  reason:
    'An alert is over, but the routing key that paged for it has left the secret, so its incident may still be open. Resolve it by hand, or put the key back under any name and redrive.',
};

function distinct<T>(values: readonly T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

function pagedAt({ addressId }: Route, pages: IncidentRecord['pages']): Severity[] {
  return distinct(pages.filter(({ route }) => route.addressId === addressId).map(({ severity }) => severity));
}

/** The severities that the alert can have had so far, since its severity never falls. */
function everySeverityOf({ severity }: AlertMessage): Severity[] {
  return SEVERITIES.filter((each) => isAtLeast(severity, each));
}

function keyOf({ receiver }: GroupContext, { alertId }: AlertMessage): string {
  return `paged#${receiver.name}#${stableId(alertId)}`;
}

/** Gives nothing while the table cannot be read. */
function load(context: GroupContext, message: AlertMessage): Promise<IncidentRecord | undefined> {
  return context.store.load(keyOf(context, message), IncidentRecord, { pages: [] });
}

function forward(
  { store }: GroupContext,
  envelope: AlertEnvelope,
  route: Route,
  severities: Severity[],
): Promise<void> {
  return store.forward({ ...envelope, message: { ...envelope.message, pagedAt: severities } }, route, severities);
}

/** Sends an end to every address. That is safe, because a pager ignores a resolve for an incident that it lacks. */
async function broadcast(context: GroupContext, envelope: AlertEnvelope, addresses: Addresses): Promise<void> {
  for (const route of distinct([...addresses.keys()].map((name) => routeFor(name, addresses))))
    await forward(context, envelope, route, everySeverityOf(envelope.message));
}

/** Takes a message of the receiver's own group. */
export async function routePage(context: GroupContext, envelope: AlertEnvelope, addresses: Addresses): Promise<void> {
  const { receiver, store, ports } = context;
  const { message } = envelope;
  const recordGroup = receiver.name + RECORD_SUFFIX;
  if (message.state === 'resolved') {
    await ports.enqueue(recordGroup, envelope);
    // While the record cannot be read, the end is sent to every address as well, so that the pager stops now.
    if (!(await load(context, message))) await broadcast(context, envelope, addresses);
    return;
  }
  const current = routeFor(message.team, addresses);
  const { pages, ended } = (await load(context, message)) ?? {};
  if (ended) return;
  // An address that has moved to another name keeps its first route, and so the order of the alert's messages.
  const route =
    pages?.find((each) => current.addressId && each.route.addressId === current.addressId)?.route ?? current;
  await ports.enqueue(recordGroup, { ...envelope, id: stableId(envelope.id, JSON.stringify(route)), route });
  await store.noteTestRoute(envelope, route, addresses);
  const unknown = message.state === 'open' ? [] : everySeverityOf(message);
  await forward(context, envelope, route, pages ? pagedAt(route, pages) : unknown);
}

/** Takes a message of the group that keeps the record. Throws while the table cannot be used. */
export async function recordPage(context: GroupContext, envelope: AlertEnvelope): Promise<void> {
  const { message, route } = envelope;
  const record = await load(context, message);
  if (!record) throw new RetryError({ reason: "The record of the alert's incidents could not be read." });
  let { pages, ended } = record;
  if (message.state === 'resolved') {
    for (const paged of distinct(pages.map((page) => page.route)))
      await forward(context, envelope, paged, pagedAt(paged, pages));
    const isOnRecord = forEachTeam(message).every(({ team }) => pages.some((page) => page.team === team));
    if (!isOnRecord) await broadcast(context, envelope, await context.ports.addresses(context.receiver, false));
    ended = true;
  } else if (route) pages = distinct([...pages, { team: message.team, route, severity: message.severity }]);
  if (!(await context.store.save(keyOf(context, message), { pages, ended }, Date.now() + REMEMBER_ROUTES_FOR)))
    throw new RetryError({ reason: "The record of the alert's incidents could not be written." });
}

/** A dead letter that is redriven after its alert's end would open an incident that nothing resolves. */
export async function isStalePage(context: GroupContext, envelope: PostEnvelope): Promise<boolean> {
  if (!('message' in envelope) || envelope.since !== undefined || envelope.message.state === 'resolved') return false;
  return (await load(context, envelope.message))?.ended === true;
}

/** Refuses an end whose address has left the secret. The pager would accept it from another address, and drop it. */
export async function lostAddress(
  { receiver, ports }: GroupContext,
  envelope: PostEnvelope,
): Promise<Refusal | undefined> {
  const { route } = envelope;
  if (!('message' in envelope) || envelope.message.state !== 'resolved' || !route?.addressId) return undefined;
  const isAbsent = async (fresh: boolean): Promise<boolean> =>
    originalAddress(route, await ports.addresses(receiver, fresh)) === undefined;
  return (await isAbsent(false)) && (await isAbsent(true)) ? LOST_ADDRESS : undefined;
}
