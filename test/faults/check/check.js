// The checker: a pure function of what the clients wrote down and what the market holds.
const { checkCoins } = require('./coins');
const { checkCoverage } = require('./coverage');
const { checkFeeds } = require('./feeds');
const { checkOriginals } = require('./originals');
const { checkWrites } = require('./writes');

/**
 * Gives every violation as `{kind, detail}`. The kinds:
 * - `lost`: something that was acknowledged is not on the ledger, or was later called unknown.
 * - `refused-happened`: a write took effect, though its client was told that nothing was done.
 * - `twice`: a write took effect more than once.
 * - `answer-changed`: a repeat got another answer than the first.
 * - `altered`: a write's effect is not what it asked for.
 * - `unasked`: the ledger holds something that no client asked for.
 * - `coins`: the total, or one wallet, differs from what mints, receipts and payouts come to.
 * - `refund`: a killed asset has a licence that was not refunded, or the reverse.
 * - `feed`: a reader missed, repeated, reordered or invented an entry, or the cursors have a gap.
 * - `original`: a store lacks a published file or holds other bytes, or a download was damaged.
 * - `idle`: the run had none of some kind of write, download, refusal, refund, repeat or entry.
 * - `not-struck`: a fault lacks its proof, or no client was at work during it.
 * - `no-recovery`: some client was still not served after two minutes.
 *
 * A trial adds `audit`, for whatever `hyperpubsub audit --originals` finds.
 */
function check(history, evidence) {
  return [checkWrites, checkCoins, checkFeeds, checkOriginals, checkCoverage]
    .flatMap((part) => [...part(history, evidence)])
    .map(([kind, detail]) => ({ kind, detail }));
}

module.exports = { check };
