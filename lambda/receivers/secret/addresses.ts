/** Finds the addresses in any receiver's secret. It names a mistake by its key, and never quotes a value. */

import { normalized } from '../../core/settings/pasted';
import { type AddressKind, type AddressReading, RetryError } from '../receiver';
import { type Addresses, DEFAULT_ROUTE } from '../routes';
import { type Entry, parseSecret, unwrapped, type Value } from './syntax';

type Options = Readonly<Record<string, string>>;

/** A place in the secret that was meant to hold an address. */
interface Slot {
  /** Absent where the secret does not say whose it is. */
  readonly name?: string;
  /** How a sentence refers to it. */
  readonly label: string;
  readonly isTopLevel?: boolean;
  readonly reading: AddressReading;
}

/** Keys that people keep beside an address, and that name no team. */
const REMARK = /^(notes?|comments?|description|name|channel(name|id)?|username|icon(emoji)?|)$/;
const MOST_PROBLEMS = 10;

const nameOf = (key: string): string => normalized(unwrapped(key)).toLowerCase();
const folded = (key: string): string => key.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
const isTeamName = (name: string): boolean => /^[\p{L}\p{N} ._/:@+=-]{1,100}$/u.test(name) && !name.includes('://');
/** Tokens and routing keys are long runs of letters and digits, and a URL has a dot before a slash. */
const mayBeCredential = (name: string): boolean =>
  !isTeamName(name) || /[a-z\d]{20}|\..*\/|\/.*\/|-.*\d.*-.*-/.test(name);

/** One letter missing, added or wrong, or two swapped. */
function isNearDefault(name: string): boolean {
  const shortened = (word: string): string[] => [
    word,
    ...[...word].map((_, at) => word.slice(0, at) + word.slice(at + 1)),
  ];
  return shortened(name).some((each) => shortened(DEFAULT_ROUTE).includes(each));
}

/** Takes the options, such as `region`, out of the entries, and drops remarks. */
function splitOptions(entries: readonly Entry[], kind: AddressKind, inherited: Options): [Entry[], Options] {
  const options = { ...inherited };
  const rest = entries.filter(([key, value]) => {
    if (value.type !== 'text' || 'address' in kind.read(value.text, {})) return true;
    if (!kind.options?.includes(folded(key))) return !REMARK.test(folded(key)) || /:\/|\w{20}/.test(value.text);
    options[folded(key)] = value.text;
    return false;
  });
  return [rest, options];
}

/** An address may be wrapped, as in `["…"]` or `{"url": "…"}`. */
function readValue(value: Value, kind: AddressKind, inherited: Options): AddressReading {
  if (value.type === 'wrong') return value;
  if (value.type === 'text') return kind.read(value.text, inherited);
  const [entries, options] = splitOptions(value.type === 'entries' ? value.entries : [], kind, inherited);
  const [only, ...others] = value.type === 'list' ? value.items : entries.map(([, each]) => each);
  if (!only) return { wrong: 'is empty' };
  return others.length > 0 ? { wrong: `holds several values, not one ${kind.noun}` } : readValue(only, kind, options);
}

/** Every place in the secret that should hold an address. `parent` is given for those under the key `teams`. */
function slotsOf(value: Value, kind: AddressKind, inherited: Options, parent?: string): Slot[] {
  const label = parent ?? 'The secret';
  if (value.type === 'wrong') return [{ label, reading: value }];
  if (value.type === 'text' && !parent)
    return [{ name: DEFAULT_ROUTE, label, reading: kind.read(value.text, inherited) }];
  if (value.type === 'list' && value.items.length === 1 && value.items[0])
    return slotsOf(value.items[0], kind, inherited, parent);
  if (value.type !== 'entries') {
    const wrong = `${value.type === 'list' ? 'is a list' : 'is text'}, and must give each team's name with its ${kind.noun}`;
    return [{ label, reading: { wrong } }];
  }
  const [entries, options] = splitOptions(value.entries, kind, inherited);
  return entries.flatMap((entry): Slot[] => {
    const [name, inner] = [nameOf(entry[0]).replace(/^teams\.(?=.)/, ''), entry[1]];
    const isAddress = inner.type === 'text' && 'address' in kind.read(inner.text, options);
    if (name === 'teams' && !parent && !isAddress) {
      const isUnused =
        inner.type === 'list' ? inner.items.length === 0 : inner.type === 'wrong' && inner.wrong === 'is empty';
      return isUnused ? [] : slotsOf(inner, kind, options, 'The key "teams"');
    }
    const key = mayBeCredential(name) ? `Key number ${value.entries.indexOf(entry) + 1}` : `The key "${name}"`;
    const label = parent ? `${key} under "teams"` : key;
    const reading = readValue(inner, kind, options);
    const isReversed = 'wrong' in reading && 'address' in kind.read(unwrapped(entry[0]), options);
    if (isReversed) return [{ label, reading: { wrong: `is itself a ${kind.noun}, which belongs in the value` } }];
    return [{ name, label, isTopLevel: !parent, reading }];
  });
}

/** `url` and its like mean the default only at the top level, and only where no key is called `default`. */
function withDefault(slots: readonly Slot[], kind: AddressKind): Slot[] {
  const isNamed = ({ name = '' }: Slot): boolean => folded(name) === DEFAULT_ROUTE;
  const isAlias = ({ name = '', isTopLevel }: Slot): boolean =>
    isTopLevel === true && kind.defaultNames.test(folded(name).replace(/^default/, ''));
  const isDefault = slots.some(isNamed) ? isNamed : isAlias;
  return slots.map((slot) => (isDefault(slot) ? { ...slot, name: DEFAULT_ROUTE } : slot));
}

function problemOf(
  slot: Slot,
  slots: readonly Slot[],
  addresses: Addresses,
  { noun }: AddressKind,
): string | undefined {
  const { name = '', label, reading } = slot;
  if ('wrong' in reading) return `${label} ${reading.wrong}.`;
  if (slots.length === 1) return undefined;
  if (!isTeamName(name)) return `${label} is no name that a team can have.`;
  if (addresses.get(name) !== reading.address)
    return `${label} is followed by another ${noun} for the same route, and only the last is used.`;
  if (!addresses.has(DEFAULT_ROUTE) && isNearDefault(name)) return `${label} is read as a team. Is "default" meant?`;
  return undefined;
}

/**
 * The line `eu: KEY` could be the team `eu`, or a key with its service region. It is read as a key, and as the default,
 * if it is the only such line, no other line is the default, and the secret is not JSON.
 */
function parseWithRegionLine(secret: string, kind: AddressKind): Value {
  const content = parseSecret(secret);
  if (content.type !== 'entries' || /^\W*\{/.test(secret)) return content;
  if (withDefault(slotsOf(content, kind, {}), kind).some(({ name }) => name === DEFAULT_ROUTE)) return content;
  const joined = ([key, value]: Entry): string => (value.type === 'text' ? `${nameOf(key)}:${value.text}` : '');
  const [line, other] = content.entries.filter((entry) => 'address' in kind.read(joined(entry), {}));
  if (!line || other) return content;
  const entries = content.entries.map(
    (each): Entry => (each === line ? [DEFAULT_ROUTE, { type: 'text', text: joined(line) }] : each),
  );
  return { type: 'entries', entries };
}

/** Throws a `RetryError` if the secret holds no address at all, so that alerts wait until it is mended. */
export function parseAddresses(secret: string, kind: AddressKind): Addresses {
  const text = unwrapped(secret);
  // An address such as `eu: KEY` would otherwise read as a team and its value.
  const content: Value = 'address' in kind.read(text, {}) ? { type: 'text', text } : parseWithRegionLine(secret, kind);
  const slots = withDefault(slotsOf(content, kind, {}), kind);
  const valid = slots.flatMap(({ name = '', label, reading }) =>
    'address' in reading ? [{ name, label, ...reading }] : [],
  );
  // A shared address is stored under the first of its names, so a name that may be a credential comes last.
  const named = valid
    .filter(({ name }) => isTeamName(name))
    .sort((a, b) => Number(mayBeCredential(a.name)) - Number(mayBeCredential(b.name)));
  const addresses = new Map(named.map(({ name, address }) => [name, address]));
  const notes: string[] = [];
  const [first] = valid;
  if (first && !addresses.has(DEFAULT_ROUTE)) {
    if (slots.length === 1) {
      addresses.set(DEFAULT_ROUTE, first.address);
      notes.push(`${first.label} is the only entry, so it gets every team's alerts until a second one is added.`);
    } else notes.push(`There is no default ${kind.noun}, so an alert is refused unless its team has its own.`);
  }
  const all = [...new Set(slots.flatMap((slot) => problemOf(slot, slots, addresses, kind) ?? []))];
  const more = all.length - MOST_PROBLEMS;
  const problems = more > 0 ? [...all.slice(0, MOST_PROBLEMS), `There are ${more} more.`] : all;
  if (addresses.size > 0) return Object.assign(addresses, { problems, notes });
  throw new RetryError({ reason: [`The secret holds no ${kind.noun}.`, ...problems].join(' '), needsPerson: true });
}
