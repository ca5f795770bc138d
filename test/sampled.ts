/** Of a sweep's cases, `npm test` runs the first few. `npm run test:long` runs every file that calls this, in full. */
export const sampled = <T>(few: number, cases: T[]): T[] => (process.env.SAMPLE_SWEEPS ? cases.slice(0, few) : cases);
