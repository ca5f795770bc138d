const { readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const everything = { ...require('../../jest.config'), rootDir: join(__dirname, '../..') };

const TESTS = join(everything.rootDir, 'test');

/** Folders that `npm test` leaves to `npm run test:long`. Nearly all of their tests start the engine. */
const LONG = ['stack', 'channels', 'faults', 'upgrades'];
/** It leaves these too, which go through every scenario, assumption or generated history. */
const SWEEPS = ['lambda/aws/recording.test.ts', 'lambda/service/invariants.test.ts', 'scenarios/assumptions.test.ts'];
/** `npm test` runs only the first cases of these files' sweeps. */
const SAMPLED = readdirSync(TESTS, { recursive: true })
  .filter((path) => path.endsWith('.test.ts') && /\bsampled\(/.test(readFileSync(join(TESTS, path), 'utf8')))
  .map((path) => path.replaceAll('\\', '/'));

const inTests = (path) => `<rootDir>/test/${path}`;

module.exports = {
  quick: {
    ...everything,
    testPathIgnorePatterns: [...[...LONG, 'scale'].map((folder) => `${folder}/`), ...SWEEPS].map(inTests),
  },
  // test/lib is in both, because the long suite has CDK's template validator on.
  long: {
    ...everything,
    testMatch: [...[...LONG, 'lib'].map((folder) => `${folder}/**/*.test.ts`), ...SWEEPS, ...SAMPLED].map(inTests),
  },
};
