/** The flags that name accounts and Regions, and how their lists are read. */

import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_STACK_NAME } from '../../lambda/core/names';
import { unpasted } from '../../lambda/core/settings/pasted';
import { shortest } from '../../lambda/core/settings/values';
import { readWait } from '../options';
import { readRegion } from '../regions';
import { isMany, type PlaceOptions } from './place';

/** The role of `docs/examples/reader-role.yaml`. */
export const READER_ROLE = 'WatchdogReader';
/** Organizations makes this role in each account that it creates. */
export const ADMINISTRATOR_ROLE = 'OrganizationAccountAccessRole';

/** The flags whose value may be an ARN. */
const NAMING_FLAGS = ['cluster', 'task-definition', 'to', 'alarm', 'stack', 'table', 'state-machine'];

const DEFAULT_ROLES = `
With --org or --accounts and no --role:
  ${READER_ROLE}, or ${ADMINISTRATOR_ROLE} where that cannot be assumed`;

const GAP_CODES = `
Exit codes with many accounts or Regions:
  0 all were read, 8 one was not read or its sweep has stopped, 9 the only gaps have no stack or are suspended`;

function readList(readEntry: (entry: string) => string): (text: string, earlier?: readonly string[]) => string[] {
  return (text, earlier = []) => {
    // Quotes and brackets come with a list that was pasted from JSON.
    const entries = text.split(/[\s,;"'[\]]+/).filter(Boolean);
    // An empty shell variable must not pass for "only this account".
    if (entries.length === 0) throw new InvalidArgumentError('The list is empty.');
    return [...new Set([...earlier, ...entries.map(readEntry)])];
  };
}

function readAccount(entry: string): string {
  if (/^(\d{12}|\d{4}-\d{4}-\d{4})$/.test(entry)) return entry.replaceAll('-', '');
  if (/^\d{8,11}$/.test(entry)) {
    throw new InvalidArgumentError(
      `${entry} has ${entry.length} digits, and an account id has 12. If a spreadsheet dropped its leading zeros, it is ${entry.padStart(12, '0')}.`,
    );
  }
  const hint = /^[\d.]+e\+?\d+$/i.test(entry) ? ' A spreadsheet has rounded it: format the column as text.' : '';
  throw new InvalidArgumentError(`"${entry}" is not an account id, like 111122223333 or 1111-2222-3333.${hint}`);
}

function readListedRegion(entry: string): string {
  if (/^[a-z]+(-[a-z]+)+-\d+$/i.test(entry)) return entry.toLowerCase();
  throw new InvalidArgumentError(`Expected a list in which each entry is a Region, like us-east-1, not "${entry}".`);
}

export const readAccounts = readList(readAccount);
export const readRegions = readList(readListedRegion);

/** Gives `name` or `path/name`. */
export function readRole(text: string): string {
  const role = text.trim().replace(/^\//, '');
  if (role.startsWith('arn:')) {
    const name = /:role\/(.+)/.exec(role)?.[1] ?? READER_ROLE;
    throw new InvalidArgumentError(`Give the role's name without its account, like ${name}.`);
  }
  if (/^([!-.0-~]+\/)*[\w+=,.@-]{1,64}$/.test(role)) return role;
  throw new InvalidArgumentError("Expected a role's name, with its path if it has one, like ops/WatchdogReader.");
}

/** `--accounts A B` is a list too. A word after it that does not look like an entry is the command's argument. */
export function joinLists(words: readonly string[]): string[] {
  const entryOf: Readonly<Record<string, RegExp>> = {
    '--accounts': /^[,;]?(\d[\d-]{7,}([,;].*)?)?$/,
    '--regions': /^[,;]?([a-z]{2}(-gov|-iso[a-z]?)?-(north|south|east|west|central)[a-z]*-\d([,;].*)?)?$/i,
  };
  const joined: string[] = [];
  for (const word of words) {
    const flag = /^(--\w+)=/.exec(joined.at(-1) ?? '')?.[1] ?? joined.at(-2) ?? '';
    const continues = word !== '' && Object.hasOwn(entryOf, flag) && entryOf[flag]?.test(word);
    joined.push(continues ? `${joined.pop()},${word}` : word);
  }
  return joined;
}

/** For every command that calls AWS. Its action gets the Region and the credentials of what was named. */
export function withAws(command: Command, readsMany: (options: PlaceOptions) => boolean = isMany): Command {
  // Some flags' parsers keep only the name in an ARN, so their values are gathered as typed.
  const flagged: string[] = [];
  for (const flag of NAMING_FLAGS) command.on(`option:${flag}`, (value: string) => flagged.push(value));
  return command
    .option('--profile <name>', 'the AWS profile')
    .option('--region <region>', "the AWS Region (default: an ARN's, or the profile's)", readRegion)
    .option('--account <id>', 'act only in this account', (text) => readAccount(unpasted(text)))
    .option('--role <name>', 'the role to assume in an account that is not your own', readRole)
    .hook('preAction', async () => {
      const { resolveTarget } = await import('./target');
      const typed = { ...command.opts(), isStackNamed: command.getOptionValueSource('stack') === 'cli' };
      const target = await resolveTarget(typed, [...command.args, ...flagged], readsMany(command.opts()));
      for (const [key, value] of Object.entries(target)) command.setOptionValue(key, value);
    });
}

export function withStack(command: Command): Command {
  return withAws(command)
    .option('--stack <name>', 'the stack whose outputs name the table', DEFAULT_STACK_NAME)
    .option('--table <name>', 'the audit table, without asking the stack');
}

export function withPlaces(
  command: Command,
  timeout: number,
  regions = 'read these Regions (default: the one of --region)',
): Command {
  const flag = (flags: string, description: string): Option => new Option(flags, description).conflicts('table');
  return command
    .addOption(flag('--org', 'read every account of the organization').conflicts(['accounts', 'account']))
    .addOption(flag('--accounts <list>', 'read these accounts').argParser(readAccounts).conflicts('account'))
    .addOption(flag('--regions <list>', regions).argParser(readRegions))
    .addOption(
      new Option('--timeout <duration>', 'with many accounts or Regions, how long each may take')
        .argParser(readWait)
        .default(timeout, shortest(timeout)),
    )
    .addHelpText('after', `${DEFAULT_ROLES}\n${GAP_CODES}`);
}
