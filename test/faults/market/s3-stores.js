// The primary and the backup store, each a MinIO server of its own.
const { appendFileSync } = require('node:fs');
const { join } = require('node:path');
const { withStarted } = require('../../support/cleanup');
const { startMinio } = require('../../support/minio');
const { bucketPlace } = require('../../support/store-places');

function storeOn(minio, role) {
  const { location, read, keys } = bucketPlace(minio);
  return {
    name: `${role} store`,
    role,
    url: location,
    read,
    restart: minio.start,
    get pid() {
      return minio.pid();
    },
    get isRunning() {
      return minio.isRunning();
    },
    /** Whether it still has notes of writes that the other store missed. */
    owesWrites: async () => (await keys('owed/')).length > 0,
  };
}

function withStore(folder, role, work) {
  const dir = join(folder, `${role}-store`);
  const onOutput = (text) => appendFileSync(`${dir}.log`, text);
  return withStarted(
    startMinio({ dir, onOutput }),
    (minio) => minio.stop(),
    (minio) => work(storeOn(minio, role)),
  );
}

function withS3Stores(folder, work) {
  return withStore(folder, 'primary', (primary) =>
    withStore(folder, 'backup', (backup) => work([primary, backup])),
  );
}

module.exports = { withS3Stores };
