import parse from 'parse-duration';

/** A length of time as a story tells it: `40s`, `1h30m`, `14d`, or `forever`. */
export type Duration = `${number}${string}` | 'forever';

/** The model asks for the same few at every step, and parsing is slow. */
const lengths = new Map<Duration, number>([['forever', Number.POSITIVE_INFINITY]]);

export function millis(duration: Duration): number {
  const length = lengths.get(duration) ?? parse(duration);
  if (length === null) throw new Error(`"${duration}" is not a duration`);
  lengths.set(duration, length);
  return length;
}

const UNITS = [
  ['d', 86_400, Number.POSITIVE_INFINITY],
  ['h', 3_600, 24],
  ['m', 60, 60],
  ['s', 1, 60],
] as const;

/** Milliseconds from a story's T, to the second: `T+1h5m`. */
export function sinceT(offset: number): string {
  const seconds = Math.floor(Math.abs(offset) / 1000);
  const parts = UNITS.map(([unit, size, wrap]) => [Math.floor(seconds / size) % wrap, unit] as const);
  const text = parts.map(([count, unit]) => (count ? `${count}${unit}` : '')).join('');
  return text ? `T${offset < 0 ? '-' : '+'}${text}` : 'T';
}
