// The primary and the backup store, each a MinIO server of its own.
const { randomBytes } = require('node:crypto');
const { statSync } = require('node:fs');
const { delimiter, join } = require('node:path');
const { buffer } = require('node:stream/consumers');
const { Client } = require('minio');
const { stoppingAfter } = require('../../bench/harness/running');
const { Child } = require('./child');
const { LOOPBACK, steadyPort } = require('./ports');

const BUCKET = 'market';

/** MINIO_BIN names the program or its folder. */
function findMinio() {
  const { MINIO_BIN, PATH = '' } = process.env;
  const candidates = MINIO_BIN
    ? [MINIO_BIN, join(MINIO_BIN, 'minio')]
    : PATH.split(delimiter).map((folder) => join(folder, 'minio'));
  const found = candidates.find((path) => {
    try {
      return statSync(path).isFile();
    } catch {
      return false;
    }
  });
  if (!found) throw new Error("MinIO's server, minio, is not on PATH or in MINIO_BIN.");
  return found;
}

class S3Store extends Child {
  constructor(role, folder, port) {
    super(`${role} store`, join(folder, `${role}-store.log`));
    const [accessKey, secretKey] = [6, 12].map((length) => randomBytes(length).toString('hex'));
    const home = join(folder, `${role}-store`);
    this.role = role;
    this.url = `s3+http://${accessKey}:${secretKey}@${LOOPBACK}:${port}/${BUCKET}`;
    this.args = ['server', join(home, 'data'), '--quiet', '--address', `${LOOPBACK}:${port}`];
    this.env = {
      PATH: process.env.PATH,
      HOME: home,
      MINIO_ROOT_USER: accessKey,
      MINIO_ROOT_PASSWORD: secretKey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
    };
    const address = { endPoint: LOOPBACK, port, useSSL: false };
    const retryOptions = { disableRetry: true };
    this.client = new Client({ ...address, accessKey, secretKey, retryOptions });
  }

  async restart() {
    if (this.isRunning) return;
    await this.start(findMinio(), this.args, this.env, () =>
      this.client.listBuckets().catch(() => false),
    );
  }

  /** `undefined` if there is no such object. */
  async read(key) {
    try {
      return await buffer(await this.client.getObject(BUCKET, key));
    } catch (error) {
      if (error.code === 'NoSuchKey') return undefined;
      throw error;
    }
  }

  /** Whether it still has notes of writes that the other store missed. */
  async owesWrites() {
    return (await this.client.listObjectsV2(BUCKET, 'owed/', true).toArray()).length > 0;
  }
}

async function withS3Stores(folder, work) {
  const stores = [];
  for (const role of ['primary', 'backup']) {
    stores.push(new S3Store(role, folder, await steadyPort()));
  }
  return stoppingAfter(
    () => Promise.all(stores.map((store) => store.retire())),
    async () => {
      await Promise.all(stores.map((store) => store.restart()));
      return work(stores);
    },
  );
}

module.exports = { findMinio, withS3Stores };
