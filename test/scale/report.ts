/** Prints what a run measured, past Jest's console and its stack traces. */
export function report(title: string, figures: Record<string, number | string>) {
  const lines = Object.entries(figures).map(([name, value]) => `  ${name}: ${value}\n`);
  process.stdout.write(`\n${title}\n${lines.join('')}`);
}

export const largest = (values: readonly number[]) => values.reduce((most, value) => Math.max(most, value), 0);
