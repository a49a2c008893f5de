// Encrypting a huge file for a confidential feed, against bare AES-GCM with SHA-256.
const { join } = require('node:path');
const { withChild } = require('../harness/child');
const { figure, ratio, repeat } = require('../harness/figures');
const { FILE_SIZE, writeLargeFile } = require('../harness/large-file');
const { withFolder } = require('../harness/market');
const { whyNoUsage } = require('../harness/usage');

async function measureIn(source, { runs, mib }) {
  const file = await writeLargeFile(join(source, 'huge'), mib);
  const step = (way) =>
    withFolder((folder) => withChild('sealer', (call) => call(way, file, folder)));
  const measured = await repeat(runs, async () => ({
    bare: await step('bare'),
    sealed: await step('sealed'),
  }));
  const all = (way, key) => measured.map((run) => run[way][key]);
  return [
    figure(`AES-GCM with SHA-256 over ${mib} MiB`, 's', all('bare', 'seconds')),
    figure('Sealing it', 's', all('sealed', 'seconds')),
    ratio('  against that', all('sealed', 'seconds'), all('bare', 'seconds'), { most: 2 }),
    figure('  memory added', 'MiB', all('sealed', 'addedMib'), { most: 100 }),
  ];
}

module.exports = {
  summary: 'The time and memory that sealing a huge file takes',
  // It uses no ledger, and so runs only once.
  ledgers: ['embedded'],
  sizes: [FILE_SIZE],
  whyUnavailable: whyNoUsage,
  measure: (options) => withFolder((source) => measureIn(source, options)),
};
