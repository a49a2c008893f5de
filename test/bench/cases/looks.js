// Matching a new picture's look against a whole market's, beside one plain pass over the same bytes.
const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const { LookIndex } = require('../../../dist/gateway/rights/look-index');
const { sha256Hex } = require('../../../dist/protocol/hashing');
const { LOOK_ALIKE_BITS, SIMILAR_BITS } = require('../../../dist/protocol/look');
const { figure, median, ratio, repeat } = require('../harness/figures');

function medianMs(work) {
  const times = Array.from({ length: 21 }, (_, turn) => {
    const start = performance.now();
    work(turn);
    return performance.now() - start;
  });
  return median(times);
}

async function measure({ runs, looks }) {
  const index = new LookIndex();
  const lookAt = (at) => sha256Hex(String(at));
  const ownerOf = (at) => `photographer-${at % 100}`;
  for (let at = 0; at < looks; at++) {
    index.add({ looks: Buffer.from(lookAt(at), 'hex'), photographers: [ownerOf(at)] });
  }
  const bytes = Buffer.alloc(looks * 32);
  const finding = (bits, isOwn) => (at) =>
    assert.equal(index.near(lookAt(at), bits, isOwn ? ownerOf(at) : undefined)[0].number, at + 1);
  const measured = await repeat(runs, () => ({
    pass: medianMs(() => createHash('sha256').update(bytes).digest()),
    match: medianMs(finding(LOOK_ALIKE_BITS, false)),
    frames: medianMs(finding(SIMILAR_BITS, true)),
  }));
  const all = (key) => measured.map((run) => run[key]);
  return [
    figure(`Matching against ${looks} looks, in eight orientations`, 'ms', all('match'), {
      most: 50,
    }),
    ratio('  against hashing their bytes', all('match'), all('pass')),
    figure("A photographer's similar frames", 'ms', all('frames'), { most: 50 }),
  ];
}

module.exports = {
  summary: 'The time that the check for look-alikes takes',
  // It uses no ledger, and so runs only once.
  ledgers: ['embedded'],
  sizes: [{ flag: '--looks', help: 'looks: how many are indexed', least: 1000, usual: 400_000 }],
  measure,
};
