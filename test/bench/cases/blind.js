// The three stages of blind matching beside plain matching, and what its cryptography costs.
const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { loadAbe } = require('../../../dist/confidential/blind/abe');
const { formulaOf, policyOf } = require('../../../dist/confidential/blind/formula');
const { leafGate, leavesOf, replaceLeaves } = require('../../../dist/confidential/blind/gates');
const { lockUnder, unlock } = require('../../../dist/confidential/blind/lock');
const stages = require('../../../dist/confidential/blind/stages');
const { tagsOf } = require('../../../dist/confidential/blind/tags');
const { tokenOf } = require('../../../dist/confidential/blind/tokens');
const { MARK_BYTES, Marks } = require('../../../dist/confidential/marks');
const { INITIAL_TOPICS } = require('../../../dist/protocol/topic');
const { timed } = require('../harness/audience');
const {
  filtersOf,
  LEAVES,
  MAILBOXES,
  matchesAmong,
  photoOf,
} = require('../harness/blind-audience');
const { figure, median, ratio, repeat } = require('../harness/figures');
const { plainMatcher, WITHIN_TENFOLD } = require('../harness/plain-matching');
const { tiny } = require('../harness/tiny');

const TURNS_PER_RUN = tiny(25, 1);
const STAGES = ['matcher', 'unshuffler', 'evaluator'];
/** Powers of two apart, so that each pool has the same share of padding. */
const SCALES = [1 / 4, 1, 4];
/** Time a leaf, against the smallest size. What is above 1 allows for noise and for caches. */
const LINEAR = { most: 1.5 };

const photo = photoOf('a'.repeat(20), 9_000_000);

function brokersFor(tagKey, count) {
  const formulas = filtersOf(count).map((filter) => formulaOf(filter));
  assert.equal(formulas.flatMap(leavesOf).length, LEAVES * count);
  const { pool, shuffleKey, trees } = stages.layOut(tagKey, formulas);
  const order = stages.shuffle(shuffleKey, pool.length / MARK_BYTES);
  const mailboxes = trees.map((tree) => ({ tree }));
  const plainly = plainMatcher(count);
  return async ({ nonce, marks }) => {
    const plain = await plainly(photo);
    const hits = await timed(() => stages.match(pool, { nonce, marks: new Marks(marks) }));
    const bySlot = await timed(() => stages.unshuffle(order, hits.value));
    const served = await timed(() => stages.evaluate(mailboxes, bySlot.value));
    assert.equal(served.value.length, matchesAmong(count));
    const all = hits.ms + bySlot.ms + served.ms;
    return { plain, matcher: hits.ms, unshuffler: bySlot.ms, evaluator: served.ms, all };
  };
}

async function measure({ runs, mailboxes }) {
  const master = (await loadAbe()).setUp();
  const secrets = { tagKey: randomBytes(32).toString('hex'), Y: master.Y };
  const policy = policyOf(formulaOf(filtersOf(1)[0]));
  const key = master.keyFor(replaceLeaves(policy, (tag) => leafGate(tokenOf(secrets.tagKey, tag))));
  const counts = SCALES.map((scale) => Math.ceil(scale * mailboxes));
  const brokers = counts.map((count) => brokersFor(secrets.tagKey, count));

  async function run() {
    const locked = await timed(() => lockUnder(tagsOf(photo, INITIAL_TOPICS), secrets));
    const { lock, fileKey } = locked.value;
    const opened = await timed(() => unlock(key, lock, 'It'));
    assert.deepEqual(opened.value, fileKey);
    const turns = [];
    for (const turn of brokers) turns.push(await repeat(TURNS_PER_RUN, () => turn(lock)));
    const bytes = Object.values(lock).reduce((sum, part) => sum + part.length, 0);
    return { encrypt: locked.ms, decrypt: opened.ms, bytes, turns };
  }
  await run();
  const measured = await repeat(runs, run);
  const each = (name) => measured.map((one) => one[name]);
  const at = (size, name) =>
    measured.map(({ turns }) => median(turns[size].map((one) => one[name])));
  const aLeaf = (size) => at(size, 'all').map((ms) => ms / counts[size]);

  return [
    ...counts.flatMap((count, size) => [
      figure(`${count} subscriptions: plain matching`, 'ms', at(size, 'plain')),
      ...STAGES.map((stage) => figure(`  ${stage}`, 'ms', at(size, stage))),
      figure('  all three', 'ms', at(size, 'all')),
      ratio(
        '  against plain',
        at(size, 'all'),
        at(size, 'plain'),
        count === mailboxes ? WITHIN_TENFOLD : undefined,
      ),
      ...(size > 0 ? [ratio(`  a leaf, against ${counts[0]}`, aLeaf(size), aLeaf(0), LINEAR)] : []),
    ]),
    figure(
      `Locking a file key under ${tagsOf(photo, INITIAL_TOPICS).length} tags`,
      'ms',
      each('encrypt'),
    ),
    figure('  marks and points', 'bytes', each('bytes')),
    figure('Unlocking it', 'ms', each('decrypt')),
  ];
}

module.exports = {
  summary: "Blind matching's three stages beside plain matching; encryption and decryption",
  // It uses no ledger, and so runs only once.
  ledgers: ['embedded'],
  sizes: [MAILBOXES],
  measure,
};
