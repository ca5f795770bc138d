/** Reads many places at once. One that cannot be read becomes a reading that says why, and never ends the run. */

import pMap from 'p-map';
import { STACK_OUTPUT } from '../../lambda/core/names';
import { shortest } from '../../lambda/core/settings/values';
import { MINUTE } from '../../lambda/core/time';
import { some } from '../../lambda/core/words';
import { openTable, type Table } from '../../lambda/store/table';
import { clientConfig, regionOf } from '../aws';
import { CliError, explain } from '../errors';
import { EXIT } from '../exit-codes';
import { whySweepStopped } from '../health';
import type { StackOptions } from '../options';
import { progress } from '../output';
import { StackLookup } from '../stack-lookup';
import { type Account, findAccounts } from './accounts';
import { OutOfTimeError, withConnections } from './connections';
import { ADMINISTRATOR_ROLE, READER_ROLE } from './flags';
import { placeRows, refuseIfStackIsNowhere } from './gaps';
import {
  type Place,
  type PlaceOptions,
  type PlaceRead,
  placeOf,
  type Reading,
  spellPlace,
  type Unread,
  wasRead,
} from './place';
import { ProgressLine } from './progress-line';

/** Each place has rate limits of its own, so this bounds only this machine's sockets and memory. */
const AT_ONCE = 32;

/** `options` has the place's credentials and Region. */
type Visit<T> = (place: Place, options: StackOptions) => Promise<PlaceRead<T> | Unread>;

function unread(error: unknown, timeout: number): Unread {
  if (error instanceof OutOfTimeError)
    return { state: 'timed-out', why: `Not read within ${shortest(timeout)}. --timeout allows longer.` };
  const text = error instanceof Error ? `${error.name} ${error.message}` : '';
  if (/AccessDenied|Unauthorized|not authorized/.test(text)) return { state: 'denied', why: explain(error) };
  if (/TimeoutError/.test(text) && !/ECONNRESET|EPIPE|socket hang up/.test(text))
    return { state: 'timed-out', why: 'AWS did not answer in time.' };
  // The caller's credentials have just worked. A Region that is not enabled does not know them.
  if (/UnrecognizedClient|InvalidClientTokenId|OptInRequired/.test(text))
    return { state: 'failed', why: `The Region may not be enabled in this account. ${explain(error)}` };
  return { state: 'failed', why: explain(error) };
}

/** An ambiguous name or an impossible range is bad usage, so it ends the run instead of becoming a gap. */
function gapOf(error: unknown, place: Place, timeout: number): Unread {
  if (error instanceof CliError && error.exitCode === EXIT.usage)
    throw new CliError(`${error.message} (in ${spellPlace(place)})`, EXIT.usage);
  return unread(error, timeout);
}

function tellOfAdministrator(accounts: readonly string[]): void {
  if (accounts.length > 0)
    progress(
      `${READER_ROLE} could not be assumed in ${some(accounts, 5)}, so the administrator ${ADMINISTRATOR_ROLE} was used.`,
    );
}

/** In the order of account ids, and then of `--regions`. */
export async function visitEverywhere<T>(options: StackOptions & PlaceOptions, visit: Visit<T>): Promise<Reading<T>[]> {
  const { timeout = MINUTE } = options;
  const home = await regionOf(options).catch((error: unknown) => options.regions?.[0] ?? Promise.reject(error));
  const regions = options.regions ?? [home];
  const asAdministrator = new Set<string>();
  const accounts = await findAccounts({ ...options, region: home }, timeout, (account, role) => {
    if (role === ADMINISTRATOR_ROLE && !options.role) asAdministrator.add(account);
  });

  const visitOne = async ({ id, name, inactive, credentials }: Account, region: string): Promise<Reading<T>> => {
    const place = { account: id, accountName: name, region };
    if (inactive) return { ...place, state: 'suspended', why: `Organizations lists the account as ${inactive}.` };
    const result = await withConnections(timeout, async (agents) => {
      await credentials();
      return visit(place, { ...options, region, credentials, agents });
    }).catch((error: unknown) => gapOf(error, place, timeout));
    return { ...place, ...result };
  };

  const line = new ProgressLine(accounts.length, regions.length);
  try {
    return await pMap(
      accounts.flatMap((account) => regions.map((region) => ({ account, region }))),
      async ({ account, region }) => {
        const reading = await visitOne(account, region);
        line.advance(reading.state === 'read');
        return reading;
      },
      { concurrency: AT_ONCE },
    );
  } finally {
    line.end();
    tellOfAdministrator([...asAdministrator].sort());
  }
}

/** A `read` that times out is cut off from AWS, but what it has already put outside its result stays there. */
export async function readEverywhere<T>(
  options: StackOptions & PlaceOptions,
  read: (table: Table, place: Place, options: StackOptions) => Promise<T>,
): Promise<Reading<T>[]> {
  const readings = await visitEverywhere<T>(options, async (place, there) => {
    const { stack, hint } = await new StackLookup(there, { mustList: true }).search();
    if (!stack) return { state: 'no-stack', why: `There is no stack ${there.stack}.${hint}` };
    const name = stack.outputs[STACK_OUTPUT.table];
    if (!name) return { state: 'failed', why: `The stack ${stack.name} has no output ${STACK_OUTPUT.table}.` };
    const table = openTable(name, clientConfig(there));
    const sweepStopped = await whySweepStopped(table);
    return { state: 'read', value: await read(table, place, { ...there, stack: stack.name }), sweepStopped };
  });
  refuseIfStackIsNowhere(options, readings.length, placeRows(readings));
  return readings;
}

/** Goes back to the tables that were read, with the credentials that they were read with. Gaps stay as they are. */
export async function readAgain<T extends { readonly tableName: string; readonly options: StackOptions }, U>(
  readings: readonly Reading<T>[],
  { timeout = MINUTE }: PlaceOptions,
  read: (table: Table, place: Place, value: T) => Promise<U>,
): Promise<Reading<U>[]> {
  const readOne = async (reading: Reading<T>): Promise<Reading<U>> => {
    if (!wasRead(reading)) return reading;
    const place = placeOf(reading);
    const { tableName, options } = reading.value;
    return withConnections(timeout, async (agents) => {
      const table = openTable(tableName, clientConfig({ ...options, agents }));
      return { ...reading, value: await read(table, place, reading.value) };
    }).catch((error: unknown) => ({ ...place, ...gapOf(error, place, timeout) }));
  };
  return pMap(readings, readOne, { concurrency: AT_ONCE });
}
