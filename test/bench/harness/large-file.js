// A file that is far larger than any buffer.
const { createHash, randomBytes } = require('node:crypto');
const { writeFile } = require('node:fs/promises');

const MIB = 2 ** 20;

/** The size that the cases with such a file share. */
const FILE_SIZE = {
  flag: '--mib',
  help: "files, store, sealing: the file's MiB",
  least: 10,
  usual: 500,
};

/** `start`, and random bytes after it. Resolves to what a store calls a local file. */
async function writeLargeFile(path, mib, start = Buffer.alloc(0)) {
  const [hash, filler, bytes] = [createHash('sha256'), randomBytes(MIB), mib * MIB];
  function* chunks() {
    for (let at = 0, chunk = start; at < bytes; at += chunk.length, chunk = filler) {
      const fitting = chunk.subarray(0, bytes - at);
      hash.update(fitting);
      yield fitting;
    }
  }
  await writeFile(path, chunks(), { flush: true });
  return { path, bytes, sha256: hash.digest('hex') };
}

module.exports = { FILE_SIZE, writeLargeFile };
