// The memory that a huge file adds to a gateway and to the command, on its way in and out.
const assert = require('node:assert/strict');
const { createReadStream } = require('node:fs');
const { join } = require('node:path');
const { actingAs, register, sha256Of } = require('../harness/api');
const { runCommand, withServe } = require('../harness/command');
const { figure, repeat } = require('../harness/figures');
const { FILE_SIZE, writeLargeFile } = require('../harness/large-file');
const { withFolder } = require('../harness/market');
const { cameraJpeg } = require('../harness/shoot');
const { whyNoUsage } = require('../harness/usage');

const ADDED = { most: 100 };

async function sendAndFetch(folder, file, kind) {
  const [dataDir, copy] = [join(folder, 'gateway'), join(folder, 'copy')];
  // Each step has a gateway of its own, since a peak never falls. Hashing a password has one too.
  const token = await withServe(dataDir, ({ url }) => register(url, 'pia', 'photographer'));
  const step = (...args) =>
    withServe(dataDir, async ({ url, usage }) => {
      const { residentMib } = usage();
      const run = await runCommand([...args, '--json'], actingAs(token, url, folder));
      const addedMib = usage().peakMib - residentMib;
      return { reply: JSON.parse(run.output), addedMib, commandMib: run.usage.peakMib };
    });

  const listing = ['--kind', kind, '--topic', 'sport', '--editorial', '50'];
  const upload = await step('publish', file.path, ...listing);
  const download = await step('download', upload.reply.id, '--output', copy);
  assert.deepEqual([upload.reply.kind, upload.reply.bytes], [kind, file.bytes]);
  assert.equal(await sha256Of(createReadStream(copy)), file.sha256, 'Other bytes came back');
  return { upload, download };
}

function measureKind({ runs, mib }, name, kind, start) {
  return withFolder(async (source) => {
    const file = await writeLargeFile(join(source, 'huge'), mib, start);
    const measured = await repeat(runs, () =>
      withFolder((folder) => sendAndFetch(folder, file, kind)),
    );
    return ['upload', 'download'].flatMap((way) => {
      const all = (key) => measured.map((run) => run[way][key]);
      return [
        figure(`${name} of ${mib} MiB, ${way}: added to a gateway`, 'MiB', all('addedMib'), ADDED),
        figure("  the command's peak", 'MiB', all('commandMib')),
      ];
    });
  });
}

module.exports = {
  summary: 'The memory that uploading and downloading a huge file takes',
  ledgers: ['embedded'],
  sizes: [FILE_SIZE],
  whyUnavailable: whyNoUsage,
  measure: async (options) => [
    ...(await measureKind(options, 'A file', 'file')),
    ...(await measureKind(options, 'A padded JPEG', 'photo', await cameraJpeg())),
  ],
};
