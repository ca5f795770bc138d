module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: {
    '\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }],
  },
  // parse-duration ships as an ES module only.
  transformIgnorePatterns: ['/node_modules/(?!parse-duration/)', '/bundles/', '/dist/'],
  testTimeout: 180_000,
};
