import fc from 'fast-check';
import { unwrap } from '../../protocol/refusals';
import { generateKey } from '../../protocol/signing';
import { TestMarket } from '../conformance/market';
import { expectSound } from '../support/audited';
import { freshEmbedded } from '../support/fresh-embedded';
import { History } from '../support/money-history';
import { anyHistory, MONEY_CHANNELS, type Move, ROLES } from '../support/money-moves';

const SEED = Number(process.env.SEED ?? 20_240_229);
const RUNS = Number(process.env.RUNS ?? 20);

/** Plays the moves on a new ledger, and gives the kinds of answer and of event that they met. */
async function play(moves: Move[], bulk: boolean): Promise<string[]> {
  const market = new TestMarket(await freshEmbedded(bulk));
  try {
    await market.init();
    // Fixed names, since refunds go in the order of their customers' names.
    const people = ROLES.map((role, index) => ({ name: `${role}-${index}`, key: generateKey() }));
    const registrations = people.map((by, index) => market.registration(by, ROLES[index]));
    (await market.settle('clients', registrations)).forEach(unwrap);

    const history = new History(market, people);
    for (const move of moves) await history.play(move);
    for (const channel of MONEY_CHANNELS) await history.send(channel);
    await history.checkStatements();
    await expectSound(market);
    return [...history.seen, ...history.model.books.met];
  } finally {
    await market.fresh.close();
  }
}

test('in any history the ledger answers as the model does, and coins are conserved', async () => {
  const seen = new Set<string>();

  await fc.assert(
    fc.asyncProperty(anyHistory, fc.boolean(), async (moves, bulk) => {
      for (const kind of await play(moves, bulk)) seen.add(kind);
    }),
    // Shrinking a long history could otherwise outlast the test, and the failure go unreported.
    { seed: SEED, numRuns: RUNS, interruptAfterTimeLimit: 240_000, markInterruptAsFailure: true },
  );

  // Otherwise the histories have drifted away from the cases that matter.
  expect([...seen].sort()).toEqual([
    'admin behind',
    'admin idempotency_conflict',
    'admin ok',
    'admin reference_used',
    'debt paid from the fees',
    'debt paid in part',
    'debt paid off',
    'fee owed',
    'fee refunded',
    'mint not credited',
    'minted again',
    'payout cancelled',
    'payout paid',
    'payout rejected',
    'payout taken for a refund',
    'photos already_published',
    'photos idempotency_conflict',
    'photos not_owner',
    'photos ok',
    'trades asset_killed',
    'trades asset_sold',
    'trades behind',
    'trades coins_spent',
    'trades earlier_licences',
    'trades idempotency_conflict',
    'trades insufficient_coins',
    'trades licence_not_offered',
    'trades nothing_owed',
    'trades ok',
    'trades own_asset',
    'trades payout_settled',
    'trades price_changed',
    'trades unknown_payout',
  ]);
}, 300_000);
