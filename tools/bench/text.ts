/** One row of the benchmark's table. */
export interface Figure {
  readonly name: string;
  /** Absent, with `met`, from a figure that is only stated. */
  readonly target?: string;
  readonly measured: string;
  readonly met?: boolean;
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]): number => sum(values) / values.length;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export const dollars = (amount: number): string => (amount === 0 ? '$0' : `$${amount.toFixed(amount < 1e-4 ? 7 : 5)}`);

export function span(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds === Number.POSITIVE_INFINITY) return 'never';
  if (seconds < 180) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const share = (part: readonly unknown[], whole: readonly unknown[]): string =>
  `${part.length} of ${whole.length}`;

/** In Markdown, so that it can go into the docs as it is. */
export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

export function figureTable(figures: readonly Figure[]): string {
  const resultOf = ({ met }: Figure): string => (met === undefined ? '' : met ? 'met' : '**missed**');
  const rows = figures.map((figure) => [figure.name, figure.target ?? '', figure.measured, resultOf(figure)]);
  return table(['Figure', 'Target', 'Measured', 'Result'], rows);
}

/** What a part of the benchmark prints, and whether it passed. */
export interface Report {
  readonly text: string;
  readonly isRight: boolean;
}
