// A large blob into and out of each kind of store, against plainly copying and reading it.
const assert = require('node:assert/strict');
const { join } = require('node:path');
const { withStarted } = require('../../support/cleanup');
const { startMinio } = require('../../support/minio');
const { whyMissing } = require('../../support/programs');
const { withChild } = require('../harness/child');
const { figure, ratio, repeat } = require('../harness/figures');
const { FILE_SIZE, writeLargeFile } = require('../harness/large-file');
const { withFolder } = require('../harness/market');
const { whyNoUsage } = require('../harness/usage');

function withStore(primary, work) {
  return withChild('store', async (call) => {
    await call('open', { primary });
    return work(call);
  });
}

async function putAndGet(location, file) {
  const put = await withStore(location, (call) => call('put', file));
  return withStore(location, async (call) => {
    const get = await call('get', file);
    assert.equal(await call('hashOfBlob', file), file.sha256, 'Other bytes came back');
    return { put, get };
  });
}

async function measureRun(folder, file) {
  const copy = join(folder, 'copy');
  return {
    plain: await withChild('store', async (call) => ({
      put: await call('copy', file.path, copy),
      get: await call('read', copy),
    })),
    Folder: await putAndGet(join(folder, 'store'), file),
    MinIO: await withStarted(
      startMinio(),
      (minio) => minio.remove(),
      (minio) => putAndGet(minio.storeUrl('bench'), file),
    ),
  };
}

async function measureIn(source, { runs, mib }) {
  const file = await writeLargeFile(join(source, 'blob'), mib);
  const measured = await repeat(runs, () => withFolder((folder) => measureRun(folder, file)));
  return Object.entries({ put: 'A synced copy', get: 'A plain read' }).flatMap(([way, floor]) => {
    const all = (store, key) => measured.map((run) => run[store][way][key]);
    return [
      figure(`${floor} of ${mib} MiB`, 's', all('plain', 'seconds')),
      ...['Folder', 'MinIO'].flatMap((store) => [
        figure(`${store}, ${way}`, 's', all(store, 'seconds')),
        ratio(`  against ${floor.toLowerCase()}`, all(store, 'seconds'), all('plain', 'seconds')),
        figure('  memory added', 'MiB', all(store, 'addedMib')),
      ]),
    ];
  });
}

module.exports = {
  summary: 'A large blob into and out of a folder and MinIO',
  // It uses no ledger, and so runs only once.
  ledgers: ['embedded'],
  sizes: [FILE_SIZE],
  whyUnavailable: () => whyMissing('minio') ?? whyNoUsage(),
  measure: (options) => withFolder((source) => measureIn(source, options)),
};
