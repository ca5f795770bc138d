process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
// CDK's template validator costs seconds in each process. `npm run test:long` runs test/lib again with it on.
process.env.CDK_VALIDATION = 'false';

// The workers inherit this. Nearly all that a scenario allocates dies young, and V8's default collects it too often.
process.execArgv.push('--max-semi-space-size=64');

/** Finds every test, so `npx jest PATH` runs any of them. scripts/jest/suites.js divides them among the commands. */
module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: {
    '\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }],
  },
  // parse-duration and p-map ship as ES modules only.
  transformIgnorePatterns: ['/node_modules/(?!(parse-duration|p-map)/)', '/bundles/', '/dist/', '/scripts/jest/'],
  testEnvironment: '<rootDir>/scripts/jest/environment.js',
  runtime: '<rootDir>/scripts/jest/runtime.js',
  testSequencer: '<rootDir>/scripts/jest/sequencer.js',
  testTimeout: 300_000,
  // On a busy machine a worker can need more than Jest's half second to exit, which Jest reports as a leak.
  workerGracefulExitTimeout: 30_000,
  // The scenarios are CPU-bound, and Jest's default would leave one of two cores idle.
  maxWorkers: Math.min(4, require('node:os').availableParallelism()),
};
