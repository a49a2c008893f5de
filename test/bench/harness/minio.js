// A throw-away S3 server on loopback.
const { spawn } = require('node:child_process');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const { existsSync, statSync } = require('node:fs');
const { createServer } = require('node:net');
const { delimiter, join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { stoppingAfter } = require('./running');

const HOST = '127.0.0.1';
const START_MS = 45_000;

/** MINIO_BIN names the program or its folder. */
function findMinio() {
  const { MINIO_BIN, PATH = '' } = process.env;
  const candidates = MINIO_BIN
    ? [MINIO_BIN, join(MINIO_BIN, 'minio')]
    : PATH.split(delimiter).map((folder) => join(folder, 'minio'));
  return candidates.find((path) => existsSync(path) && statSync(path).isFile());
}

async function freeAddresses(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const addresses = servers.map((server) => `${HOST}:${server.address().port}`);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return addresses;
}

async function untilReady(server, address) {
  const deadline = performance.now() + START_MS;
  while (!(await fetch(`http://${address}/minio/health/cluster`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null || performance.now() > deadline) {
      throw new Error('MinIO did not start');
    }
    await sleep(50);
  }
}

/** Gives `work` the location of a store in it. Its files are kept in `folder`. */
async function withMinio(folder, work) {
  const [address, consoleAddress] = await freeAddresses(2);
  const [user, password] = [6, 12].map((bytes) => randomBytes(bytes).toString('hex'));
  const addresses = ['--address', address, '--console-address', consoleAddress];
  const server = spawn(findMinio(), ['server', join(folder, 'minio'), '--quiet', ...addresses], {
    stdio: ['ignore', 'ignore', 'inherit'],
    // None of the developer's own MinIO settings or certificates may apply.
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      MINIO_ROOT_USER: user,
      MINIO_ROOT_PASSWORD: password,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
    },
  });
  await once(server, 'spawn');
  const exited = once(server, 'exit');
  const stop = async () => {
    server.kill('SIGKILL');
    await exited;
  };
  return stoppingAfter(stop, async () => {
    await untilReady(server, address);
    return work(`s3+http://${user}:${password}@${address}/bench`);
  });
}

module.exports = { findMinio, withMinio };
