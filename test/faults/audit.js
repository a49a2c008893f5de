// A second opinion, which goes through the blocks and not the state that they led to.
const { execFile } = require('node:child_process');
const { promisify } = require('node:util');
const { CLI, cliEnvironment } = require('./market/gateway');

/** Gives the violations: none, or what `hyperpubsub audit` said. */
async function audit({ args, env }) {
  try {
    const command = [CLI, 'audit', '--originals', ...args];
    await promisify(execFile)(process.execPath, command, { env: cliEnvironment(env) });
    return [];
  } catch ({ stdout, stderr, message }) {
    return [{ kind: 'audit', detail: `${stdout}${stderr}`.trim() || message }];
  }
}

module.exports = { audit };
