/** Which of a receiver's addresses a team's alerts go to. */

import * as z from 'zod/mini';
import { maybeText, text } from '../core/schema';
import { DAY } from '../core/time';
import { stableId } from './format/ids';

export const DEFAULT_ROUTE = 'default';

/** A receiver's addresses, such as webhook URLs, under `default` and under each team's name in lower case. */
export interface Addresses extends ReadonlyMap<string, string> {
  /** The mistakes in the secret, each a sentence that names a key and no value. */
  readonly problems?: readonly string[];
  /** What is allowed in it, but may surprise. */
  readonly notes?: readonly string[];
}

/**
 * One place where people read. It is queued and stored, so it holds a hash of the address and never the address. The
 * hash is absent if the route had no address when it was chosen.
 */
export const Route = z.object({ name: text, addressId: maybeText });
export type Route = z.infer<typeof Route>;

/** The route that a team's alert was sent on. */
export const ToldRoute = z.object({ team: maybeText, route: Route });
type ToldRoute = z.infer<typeof ToldRoute>;

/** Longer than any alert stays open. */
export const REMEMBER_ROUTES_FOR = 90 * DAY;

/** Teams that share an address share a route, and with it the receiver's rate limit and the storm limit. */
export function routeFor(team: string | undefined, addresses: Addresses): Route {
  const wanted = team ?? DEFAULT_ROUTE;
  const address = addresses.get(wanted) ?? addresses.get(DEFAULT_ROUTE);
  if (address === undefined) return { name: wanted };
  const name = [DEFAULT_ROUTE, ...addresses.keys()].find((each) => addresses.get(each) === address);
  return { name: name ?? wanted, addressId: stableId(address) };
}

/** The address that the route was chosen for, if the secret still holds it under any name. */
export function originalAddress({ addressId }: Route, addresses: Addresses): string | undefined {
  return [...addresses.values()].find((address) => stableId(address) === addressId);
}

/** An address that has left the secret was rotated or removed, so whatever replaced it is used. */
export function addressOf(route: Route, addresses: Addresses): string | undefined {
  return originalAddress(route, addresses) ?? addresses.get(route.name) ?? addresses.get(DEFAULT_ROUTE);
}

/** The team's route. An alert that already went to that address keeps its earlier route, so its messages stay in order. */
export function nextRoute(team: string | undefined, told: readonly ToldRoute[], addresses: Addresses): Route {
  const current = routeFor(team, addresses);
  const address = addressOf(current, addresses);
  return told.find(({ route }) => address && addressOf(route, addresses) === address)?.route ?? current;
}

/** One route to each address that was told. A team with no recorded route gets its current one. */
export function endRoutes(
  teams: readonly (string | undefined)[],
  told: readonly ToldRoute[],
  addresses: Addresses,
): ToldRoute[] {
  const unrecorded = teams.filter((team) => !told.some((each) => each.team === team));
  const all = [...told, ...unrecorded.map((team) => ({ team, route: routeFor(team, addresses) }))];
  const places = all.map(({ route }) => addressOf(route, addresses));
  return all.filter((_, index) => places.indexOf(places[index]) === index);
}
