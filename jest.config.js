// A store without credentials would ask a cloud's metadata address for some.
process.env.AWS_EC2_METADATA_DISABLED = 'true';

module.exports = {
  testEnvironment: 'node',
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
  testMatch: ['**/*.test.ts'],
  transform: {
    // CommonJS output turns `import()` into `require()`, which Jest runs without a flag.
    '\\.ts$': ['ts-jest', { tsconfig: { module: 'commonjs' }, diagnostics: false }],
  },
  // Lazy imports name the compiled file, as Node.js requires.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  testTimeout: 60_000,
};
