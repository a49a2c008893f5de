// One large file into or out of a store, in a process whose peak memory is that step's alone.
const { createReadStream } = require('node:fs');
const { writeFile } = require('node:fs/promises');
const { finished } = require('node:stream/promises');
const { createLogger } = require('../../../dist/gateway/http/logging');
const { openStores } = require('../../../dist/store');
const { sha256Of } = require('../harness/api');
const { measured } = require('../harness/usage');
const { answerCalls } = require('./answer');

let store;

const blobOf = async ({ sha256, bytes }) => (await store.openBlob(sha256, bytes)).stream;

answerCalls({
  async open(locations) {
    store = await openStores({ ...locations, log: createLogger('warn') });
  },
  put: (file) => measured(() => store.putBlob(file)),
  get: (file) => measured(async () => finished((await blobOf(file)).resume())),
  hashOfBlob: async (file) => sha256Of(await blobOf(file)),
  // The floors: the same bytes through Node.js's own streams, with nothing hashed.
  copy: (from, to) => measured(() => writeFile(to, createReadStream(from), { flush: true })),
  read: (path) => measured(() => finished(createReadStream(path).resume())),
});
