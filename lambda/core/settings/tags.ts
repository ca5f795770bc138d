import { SETTING_PREFIX } from '../names';
import { clip } from '../words';
import { TIMING_READERS, type Timing } from './timing';
import { instant, lowerCased, text, type ValueReader, yesOrNo } from './values';

export type Tags = Readonly<Record<string, string>>;

/** What a subject's `watchdog:` tags ask for. */
export interface TagSettings extends Partial<Timing> {
  readonly ignore?: boolean;
  readonly muteUntil?: number;
  readonly team?: string;
}

const READERS: Readonly<Record<keyof TagSettings, ValueReader<unknown>>> = {
  ...TIMING_READERS,
  ignore: yesOrNo,
  muteUntil: instant,
  team: lowerCased(
    text('a name of up to 100 letters, digits, spaces and . _ - / : @ + =', /^[\p{L}\p{N} ._/:@+=-]{1,100}$/u),
  ),
};

const NAMES = Object.keys(READERS) as (keyof TagSettings)[];

/** `Watchdog : stall-after` is `watchdog:stallAfter`. */
function folded(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

export function isWatchdogTag(key: string): boolean {
  return folded(key).startsWith(SETTING_PREFIX);
}

/** A bad tag never stops a watch: the stack's setting applies, and `ignored` says why. */
export function readTags(tags: Tags = {}): { settings: TagSettings; ignored: string[] } {
  const settings: Record<string, unknown> = {};
  const ignored: string[] = [];
  for (const [key, raw] of Object.entries(tags).sort()) {
    const name = NAMES.find((each) => folded(SETTING_PREFIX + each) === folded(key));
    const value = name && READERS[name].read(raw);
    const tag = `${clip(key, 60)}=${clip(raw, 60)}`;
    if (!name) ignored.push(`${tag}: there is no such tag`);
    else if (value === undefined) ignored.push(`${tag}: expected ${READERS[name].expected}`);
    else if (name in settings && settings[name] !== value)
      ignored.push(`${tag}: another spelling of the tag has a different value`);
    else settings[name] = value;
  }
  return { settings, ignored: ignored.slice(0, 10) };
}
