const { availableParallelism } = require('node:os');

// A store without credentials would ask a cloud's metadata address for some.
process.env.AWS_EC2_METADATA_DISABLED = 'true';

/**
 * The quick suites need only Node.js. They are the tests beside the source, those directly in test/,
 * and these. Every other folder of test/ is slow, or needs another program.
 */
const QUICK_FOLDERS = 'conformance|history|http';
const MAIN_STORY = '<rootDir>/test/e2e/cli-story.test.ts';

const COMPILER = {
  jsc: {
    target: 'es2023',
    parser: { syntax: 'typescript', decorators: true },
    // Fabric's contract API reads a transaction's parameters from its decorator's metadata.
    transform: { legacyDecorator: true, decoratorMetadata: true },
  },
  // CommonJS output turns `import()` into `require()`, which Jest runs without a flag.
  module: { type: 'commonjs' },
};

const project = {
  testEnvironment: 'node',
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
  transform: { '\\.ts$': ['@swc/jest', COMPILER] },
  // Lazy imports name the compiled file, as Node.js requires.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
};

module.exports = {
  projects: [
    {
      ...project,
      displayName: 'quick',
      testMatch: [
        '<rootDir>/!(test)/**/*.test.ts',
        '<rootDir>/test/*.test.ts',
        `<rootDir>/test/@(${QUICK_FOLDERS})/**/*.test.ts`,
        MAIN_STORY,
      ],
    },
    {
      ...project,
      displayName: 'slow',
      testMatch: [`<rootDir>/test/!(${QUICK_FOLDERS})/**/*.test.ts`],
      testPathIgnorePatterns: [MAIN_STORY],
    },
  ],
  globalSetup: '<rootDir>/test/support/samples-notice.js',
  testSequencer: '<rootDir>/test/support/longest-first.js',
  // Jest would leave a core idle. More than four Fabric networks at once take too much memory.
  maxWorkers: Math.min(availableParallelism(), 4),
  // A worker keeps much of each file that it has run, and grows slower. This replaces it in time.
  workerIdleMemoryLimit: '400MB',
  testTimeout: 60_000,
};
