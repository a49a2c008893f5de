// Times a large blob's way into and out of a store, and the memory that each adds. The blob stays.
// Usage, after a build: node scripts/measure-store.js STORE [BACKUP-STORE]
const { createHash, randomBytes } = require('node:crypto');
const { appendFileSync, mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { finished } = require('node:stream/promises');
const { pino } = require('pino');
const { openStores } = require('../dist/gateway/store');

const MIB = 2 ** 20;
const SIZE_MIB = 500;

function writeFile(path) {
  const block = randomBytes(MIB);
  const hash = createHash('sha256');
  for (let i = 0; i < SIZE_MIB; i++) {
    appendFileSync(path, block);
    hash.update(block);
  }
  return { path, sha256: hash.digest('hex'), bytes: SIZE_MIB * MIB };
}

async function measure(name, idleBytes, work) {
  let peak = 0;
  const sampler = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 5);
  const start = performance.now();
  await work().finally(() => clearInterval(sampler));
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(`${name}: ${seconds} s, ${Math.round((peak - idleBytes) / MIB)} MiB above idle`);
}

async function main([primary = '', backup]) {
  const store = await openStores({ primary, backup, log: pino({ level: 'warn' }) });
  const dir = mkdtempSync(join(tmpdir(), 'hps-measure-'));
  try {
    const file = writeFile(join(dir, 'blob'));
    const idleBytes = process.memoryUsage.rss();
    await measure('put', idleBytes, () => store.putBlob(file));
    await measure('get', idleBytes, async () =>
      finished((await store.openBlob(file.sha256)).stream.resume()),
    );
  } finally {
    rmSync(dir, { recursive: true });
    await store.close();
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
