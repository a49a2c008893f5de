// `npm test` runs the quick suites. Given a path, it runs whatever is there, quick or slow.
require('./prepare-checkout');

const args = process.argv.slice(2);
const hasPath = args.some((arg) => /[\\/]/.test(arg) && !arg.startsWith('-'));
require('jest').run(hasPath ? args : [...args, '--selectProjects', 'quick']);
