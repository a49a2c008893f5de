// Lets the benchmarks and the fault runs, which are plain scripts, require the harness in this folder.
const { transformFileSync } = require('@swc/core');

const OPTIONS = { jsc: { target: 'es2023' }, module: { type: 'commonjs' } };

require.extensions['.ts'] = (module, path) =>
  module._compile(transformFileSync(path, OPTIONS).code, path);
