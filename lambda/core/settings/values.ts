import parseDuration from 'parse-duration';
import { DAY, HOUR, MINUTE, SECOND } from '../time';
import { readSpan } from './dates';
import { normalized, unpasted } from './pasted';

/** Reads one kind of value as people type it. */
export interface ValueReader<T> {
  /** What is allowed, in words that complete "Expected ...". */
  readonly expected: string;
  /** Gives `undefined` for a value that is not allowed. */
  read(value: unknown): T | undefined;
  /** A sentence on what is wrong with a value, where `expected` does not tell. */
  whyNot?(value: unknown): string | undefined;
}

/** The sentences that tell a person why `reader` refused the value. */
export function refusal(reader: ValueReader<unknown>, value: unknown): string {
  return [`Expected ${reader.expected}.`, reader.whyNot?.(value)].filter(Boolean).join(' ');
}

const NUMBER = String.raw`(?:\d+(?:\.\d+)?|\.\d+)`;
const UNIT = '(?:weeks?|wks?|w|days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)';
const SPOKEN = new RegExp(String.raw`^${NUMBER}\s*${UNIT}(?:[\s,]*(?:and\s+)?${NUMBER}\s*${UNIT})*$`);
const LEADING_CAPITAL_M = new RegExp(String.raw`^(${NUMBER})\s*M(?![A-Za-z])`);
// Months and years have no fixed length, so `P1M` is refused rather than read as a minute.
const ISO_8601 = new RegExp(
  `^p(?=.)(?:${NUMBER}w)?(?:${NUMBER}d)?(?:t(?=.)(?:${NUMBER}h)?(?:${NUMBER}m)?(?:${NUMBER}s)?)?$`,
);

/** Many tools read `1M` as a month. After a larger unit, as in `1H30M`, it can only be minutes. */
export function whyDurationIsAmbiguous(value: unknown): string | undefined {
  const text = typeof value === 'string' ? unpasted(value) : '';
  const count = LEADING_CAPITAL_M.exec(text)?.[1];
  return count && SPOKEN.test(text.toLowerCase())
    ? `M could mean minutes or months: write ${count}m for minutes, or give the months in days, like ${Math.round(Number(count) * 30)}d.`
    : undefined;
}

/** The library skips what it does not understand and takes a bare number for milliseconds, so the shape comes first. */
export function readDuration(value: unknown): number | undefined {
  if (typeof value !== 'string' || whyDurationIsAmbiguous(value)) return undefined;
  const text = unpasted(value).toLowerCase();
  if (!SPOKEN.test(text) && !ISO_8601.test(text)) return undefined;
  const milliseconds = parseDuration(ISO_8601.test(text) ? text.replace(/[pt]/g, '') : text);
  return milliseconds === null ? undefined : Math.round(milliseconds);
}

/** A duration as it is typed, with nothing rounded: `90s`, `2h`. */
export function shortest(milliseconds: number): string {
  if (milliseconds % DAY === 0) return `${milliseconds / DAY}d`;
  if (milliseconds % HOUR === 0) return `${milliseconds / HOUR}h`;
  return milliseconds % MINUTE === 0 ? `${milliseconds / MINUTE}m` : `${milliseconds / SECOND}s`;
}

export function duration(least: number, most: number, examples = '15m, 1h30m or PT15M'): ValueReader<number> {
  return {
    expected: `a duration with its unit, from ${shortest(least)} to ${shortest(most)}, written like ${examples}`,
    read(value: unknown): number | undefined {
      const milliseconds = readDuration(value);
      return milliseconds !== undefined && milliseconds >= least && milliseconds <= most ? milliseconds : undefined;
    },
    whyNot: whyDurationIsAmbiguous,
  };
}

export function wholeNumber(least: number, most: number): ValueReader<number> {
  return {
    expected: `a whole number from ${least} to ${most}`,
    read(value: unknown): number | undefined {
      const number = typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
      return typeof number === 'number' && Number.isInteger(number) && number >= least && number <= most
        ? number
        : undefined;
    },
  };
}

export function text(expected: string, shape: RegExp): ValueReader<string> {
  return {
    expected,
    read(value: unknown): string | undefined {
      if (typeof value !== 'string') return undefined;
      const typed = normalized(value).trim();
      return shape.test(typed) ? typed : undefined;
    },
  };
}

export function lowerCased(reader: ValueReader<string>): ValueReader<string> {
  return {
    expected: reader.expected,
    read: (value: unknown): string | undefined => reader.read(typeof value === 'string' ? value.toLowerCase() : value),
  };
}

/** `cdk -c` hands over every value as a string, even one that was typed as a JSON array. */
function listEntries(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(listEntries);
  if (typeof value !== 'string') return [value];
  const bracketed = /^\s*\[(.*)\]\s*$/s.exec(value)?.[1]?.replace(/["']/g, '');
  return (bracketed ?? value).split(/[,;\s]+/).filter((entry) => entry !== '');
}

export function listOf<T>(entry: ValueReader<T>): ValueReader<T[]> {
  return {
    expected: `a list (an array, or separated by commas) in which each entry is ${entry.expected}`,
    read(value: unknown): T[] | undefined {
      const entries = listEntries(value).map((each) => entry.read(each));
      return entries.every((each): each is T => each !== undefined) ? [...new Set(entries)] : undefined;
    },
  };
}

const YES = ['true', 'yes', 'y', 'on', '1'];
const NO = ['false', 'no', 'n', 'off', '0'];

export const yesOrNo: ValueReader<boolean> = {
  expected: 'true or false (or yes, no, on, off)',
  read(value: unknown): boolean | undefined {
    const word = typeof value === 'object' ? '' : String(value).trim().toLowerCase();
    return YES.includes(word) ? true : NO.includes(word) ? false : undefined;
  },
};

/** With no time it is the start of the day. A tag is read again at every look, so a time such as `tomorrow` would never come. */
export const instant: ValueReader<number> = {
  expected: 'a date or time with its year, like 31 Jan 2027 or the ISO 8601 2027-01-31T18:00Z',
  read(value: unknown): number | undefined {
    const reading = readSpan(String(value));
    return reading && 'start' in reading ? reading.start : undefined;
  },
  whyNot(value: unknown): string | undefined {
    const reading = readSpan(String(value));
    return reading && 'wrong' in reading ? reading.wrong : undefined;
  },
};

export const alarmName: ValueReader<string> = {
  expected: 'the name or the ARN of a CloudWatch alarm',
  read(value: unknown): string | undefined {
    const name = typeof value === 'string' ? value.trim().replace(/^arn:[^:]*:cloudwatch:[^:]*:\d*:alarm:/, '') : '';
    return /^\P{Cc}{1,255}$/u.test(name) ? name : undefined;
  },
};
