process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // The scale tests take minutes each, and run only when `npm run test:scale` names them.
  testPathIgnorePatterns: process.argv.some((word) => word.includes('test/scale')) ? [] : ['<rootDir>/test/scale/'],
  transform: {
    '\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }],
  },
  // parse-duration ships as an ES module only.
  transformIgnorePatterns: ['/node_modules/(?!parse-duration/)', '/bundles/', '/dist/'],
  testTimeout: 300_000,
  // The scenarios are CPU-bound, and Jest's default would leave one of two cores idle.
  maxWorkers: Math.min(4, require('node:os').availableParallelism()),
};
