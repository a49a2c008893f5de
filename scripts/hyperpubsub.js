const shell = process.ppid;

require('./prepare-checkout');
require('../dist/client-cli/main');

// npm runs this under a shell, and a signal sent to npm ends that shell without being passed on.
const watch = setInterval(() => {
  if (process.ppid === shell) return;
  clearInterval(watch);
  process.kill(process.pid, 'SIGTERM');
}, 250).unref();
