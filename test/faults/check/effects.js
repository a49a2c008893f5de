// Ties each thing on the ledger to the write that asked for it, by a mark that no other write has.

/** By kind of write: its mark, and the ledger's records of that kind as `{mark, id, facts, by?}`. */
const WRITES = {
  publish: {
    markOf: ({ input }) => input.sha256,
    effects: ({ feed }) =>
      feed
        .filter(({ type }) => type === 'published')
        .map(({ sha256, asset }) => ({ mark: sha256, id: asset, facts: { sha256 } })),
  },
  kill: {
    effects: ({ feed }) =>
      feed
        .filter(({ type }) => type === 'killed')
        .map(({ reason, asset }) => ({ mark: reason, id: asset, facts: { asset } })),
  },
  mint: {
    effects: ({ mints }) =>
      mints.map(({ reference, id, account, amount }) => ({
        mark: reference,
        id,
        facts: { account, amount },
      })),
  },
  order: {
    effects: ({ receipts }) =>
      receipts.map(({ reference, id, asset, licence, price, customer }) => ({
        mark: reference,
        id,
        by: customer,
        facts: { asset, licence, price },
      })),
  },
  payout: {
    markOf: ({ account, input }) => `${account} ${input.amount}`,
    effects: ({ payouts }) =>
      payouts.map(({ account, amount, id }) => ({
        mark: `${account} ${amount}`,
        id,
        facts: { amount },
      })),
  },
  settle: {
    effects: ({ payouts }) =>
      payouts
        .filter(({ status }) => status === 'paid' || status === 'rejected')
        .map(({ reference, id, status }) => ({
          mark: reference,
          id,
          facts: { payout: id, status },
        })),
  },
};

/** Gives each write with its effects, and the effects that no write accounts for. */
function matchEffects(operations, ledger) {
  const writes = [];
  const strays = [];
  for (const [kind, { effects, markOf = ({ id }) => id }] of Object.entries(WRITES)) {
    const own = operations.filter((each) => each.kind === kind);
    const byMark = new Map(own.map((each) => [markOf(each), { ...each, effects: [] }]));
    for (const effect of effects(ledger)) {
      (byMark.get(effect.mark)?.effects ?? strays).push({ kind, ...effect });
    }
    writes.push(...byMark.values());
  }
  return { writes, strays };
}

module.exports = { matchEffects, WRITE_KINDS: Object.keys(WRITES) };
