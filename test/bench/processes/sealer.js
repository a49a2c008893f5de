// One large file encrypted, in a process whose peak memory is that step's alone.
const assert = require('node:assert/strict');
const { createCipheriv, createHash, randomBytes } = require('node:crypto');
const { open } = require('node:fs/promises');
const { join } = require('node:path');
const { Bodies } = require('../../../dist/client/confidential/bodies');
const { withDescribedFile } = require('../../../dist/client/confidential/describe-file');
const { saveDecrypted } = require('../../../dist/client/confidential/save-file');
const { lendChunks } = require('../../../dist/support/file-chunks');
const { measured } = require('../harness/usage');
const { answerCalls } = require('./answer');

const key = randomBytes(32);

answerCalls({
  /** One pass of each over the file, to a synced file. */
  bare: (file, folder) =>
    measured(async () => {
      const [cipher, hash] = [
        createCipheriv('aes-256-gcm', key, randomBytes(12)),
        createHash('sha256'),
      ];
      const output = await open(join(folder, 'bare'), 'w');
      for await (const chunk of lendChunks(file.path)) {
        const encrypted = cipher.update(chunk);
        hash.update(encrypted);
        await output.appendFile(encrypted);
      }
      await output.appendFile(Buffer.concat([cipher.final(), cipher.getAuthTag(), hash.digest()]));
      await output.sync();
      await output.close();
    }),

  async sealed(file, folder) {
    const bodies = new Bodies(folder);
    const { asset } = await withDescribedFile(
      file.path,
      { kind: 'file', topics: ['sport'] },
      'pia',
      (described) => described,
    );
    let body;
    const usage = await measured(async () => {
      ({ body } = await bodies.encrypt(key, asset, lendChunks(file.path)));
    });
    const saving = { folder, prefix: 'copy', what: 'It', vet: () => undefined };
    assert.equal((await saveDecrypted(bodies.pathOf(body), key, saving)).sha256, file.sha256);
    return usage;
  },
});
