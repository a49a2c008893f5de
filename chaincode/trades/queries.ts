import { z } from 'zod';
import { PayoutStatus } from '../../protocol/accounting';
import { Licence } from '../../protocol/asset';
import { MAX_FOLDED_ENTRIES } from '../../protocol/batch';
import { LIMITS } from '../../protocol/limits';
import { AccountName, Instant, PageLimit, ShortId } from '../../protocol/scalars';
import { offers } from '../photos/tables';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { firstPart, lastPart } from '../runtime/table';
import { balancesQuery } from './balances';
import { owedTo } from './claims';
import { toDebt } from './debts';
import { countLicences, isActive, toReceipt } from './licences';
import { holdsOf } from './payouts';
import { pageOfRows } from './row-pages';
import { wholeRows } from './statement';
import {
  allPayouts,
  debtors,
  debts,
  holdings,
  inboxes,
  payouts,
  payoutsOf,
  purchases,
  receipts,
  statementRows,
} from './tables';
import { totalsQuery } from './totals';
import { walletOf } from './wallet';

const paging = { after: z.string().default(''), limit: PageLimit.default(LIMITS.defaultPageItems) };
const period = { from: Instant.optional(), to: Instant.optional() };

/** One licence as it stands. The transaction that sold it would show other people's orders too. */
export const certify = defineQuery(
  z.strictObject({ id: ShortId }),
  async ({ id }, { state, now }) => {
    const receipt = await toReceipt(state, await state.require(receipts.at(id)), now);
    const offer = await state.get(offers.at(receipt.asset));
    return { receipt, isKilled: offer?.status === 'killed' };
  },
);

export const tradesQueries = {
  /** The whole balance, and the oldest inbox entries, which is what a fold needs. */
  Wallet: defineQuery(z.strictObject({ account: AccountName }), async ({ account }, { state }) => {
    let balance = (await walletOf(state, account)).coins;
    const inbox: string[] = [];
    for await (const [key, entry] of state.scan(inboxes.range([account]))) {
      balance += entry.coins;
      if (inbox.length < MAX_FOLDED_ENTRIES) inbox.push(lastPart(key));
    }
    const onHold = (await holdsOf(state, account)).reduce((sum, hold) => sum + hold.coins, 0);
    const owes = (await state.get(debtors.at(account)))?.owes ?? 0;
    return { account, balance, onHold, owes, owed: await owedTo(state, account), inbox };
  }),

  Receipt: defineQuery(z.strictObject({ id: ShortId }), async ({ id }, { state, now }) => {
    const record = await state.get(receipts.at(id));
    return record && toReceipt(state, record, now);
  }),

  /** A customer's receipts, oldest first. */
  Licences: defineQuery(
    z.strictObject({
      customer: AccountName,
      ...period,
      ...paging,
    }),
    ({ customer: account, ...query }, { state, now }) =>
      pageOfRows(state, purchases, { account, ...query }, async (id) =>
        toReceipt(state, await state.require(receipts.at(id)), now),
      ),
  ),

  /**
   * An account's rows by date, where a new row can land behind the cursor. With `posted` none can,
   * but those that wait in the account's inbox come only once that has been folded.
   */
  Statement: defineQuery(
    z.strictObject({ account: AccountName, ...period, ...paging, posted: z.boolean().optional() }),
    async (query, { state }) => {
      const bounds = { from: query.from, after: query.after, before: query.to };
      const page = await (query.posted
        ? pageOfRows(state, statementRows, query, (row, name) => [name, row] as const)
        : fillPage(state.scan(statementRows.range([query.account], bounds)), query, (row) => [
            lastPart(row[0]),
            row,
          ]));
      return { ...page, items: await wholeRows(state, page.items) };
    },
  ),

  Balances: balancesQuery,
  Totals: totalsQuery,

  /** One account's payouts, or everybody's, oldest first. */
  Payouts: defineQuery(
    z.strictObject({ account: AccountName.optional(), status: PayoutStatus.optional(), ...paging }),
    ({ account, status, ...query }, { state }) => {
      const range = account ? payoutsOf.range([account], query) : allPayouts.range([], query);
      return fillPage(state.scan(range), query, async ([key, id]) => {
        const payout = await state.require(payouts.at(id));
        return [lastPart(key), (status ?? payout.status) === payout.status ? payout : undefined];
      });
    },
  ),

  /** The accounts that owe refunds. */
  Debtors: defineQuery(z.strictObject(paging), (query, { state }) =>
    fillPage(state.scan(debtors.range([], query)), query, ([key]) => [
      lastPart(key),
      lastPart(key),
    ]),
  ),

  /** Who owes whom, by debtor and then oldest first. */
  Debts: defineQuery(z.strictObject(paging), (query, { state }) => {
    const range = debts.range([]);
    return fillPage(state.scan(debts.range([], query)), query, ([key, debt]) => {
      const place = key.slice(range.start.length);
      return [place, toDebt(firstPart(place), debt)];
    });
  }),

  /** The active licences that one customer holds on an asset. */
  Held: defineQuery(
    z.strictObject({ asset: ShortId, customer: AccountName }),
    async ({ asset, customer }, { state, now }) => {
      const refs = Licence.options.map((licence) => holdings.at(asset, customer, licence));
      await state.load(refs);
      const found = await Promise.all(refs.map((ref) => state.get(ref)));
      return Licence.options.filter((_, index) => found[index] && isActive(found[index], now));
    },
  ),

  /** Who has ever licensed an asset, once for each licence. */
  Holders: defineQuery(z.strictObject({ asset: ShortId, ...paging }), (query, { state }) => {
    const range = holdings.range([query.asset]);
    const rows = state.scan(holdings.range([query.asset], query));
    return fillPage(rows, query, ([key]) => {
      const place = key.slice(range.start.length);
      return [place, firstPart(place)];
    });
  }),

  /** How many active licences stand on an asset. */
  LicenceCount: defineQuery(z.strictObject({ asset: ShortId }), ({ asset }, { state, now }) =>
    countLicences(state, asset, now),
  ),
};
