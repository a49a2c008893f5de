import { z } from 'zod';
import { Licence } from '../../protocol/asset';
import { MAX_FOLDED_ENTRIES } from '../../protocol/batch';
import { LIMITS } from '../../protocol/limits';
import { AccountName, Instant, PageLimit, ShortId } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { lastPart } from '../runtime/table';
import { countLicences, toReceipt } from './licences';
import { holdings, inboxes, isActive, purchases, receipts } from './tables';
import { walletOf } from './wallet';

export const tradesQueries = {
  /** The whole balance, and the oldest inbox entries, which is what a fold needs. */
  Wallet: defineQuery(z.strictObject({ account: AccountName }), async ({ account }, { state }) => {
    let balance = (await walletOf(state, account)).coins;
    const inbox: string[] = [];
    for await (const [key, entry] of state.scan(inboxes.range([account]))) {
      balance += entry.coins;
      if (inbox.length < MAX_FOLDED_ENTRIES) inbox.push(lastPart(key));
    }
    return { account, balance, inbox };
  }),

  Receipt: defineQuery(z.strictObject({ id: ShortId }), async ({ id }, { state, now }) => {
    const record = await state.get(receipts.at(id));
    return record && toReceipt(state, record, now);
  }),

  /** A customer's receipts, oldest first. */
  Licences: defineQuery(
    z.strictObject({
      customer: AccountName,
      from: Instant.optional(),
      to: Instant.optional(),
      after: z.string().default(''),
      limit: PageLimit.default(LIMITS.defaultPageItems),
    }),
    (query, { state, now }) => {
      const bounds = { from: query.from, after: query.after, before: query.to };
      const rows = state.scan(purchases.range([query.customer], bounds));
      return fillPage(rows, query, async ([key, id]) => [
        lastPart(key),
        await toReceipt(state, await state.require(receipts.at(id)), now),
      ]);
    },
  ),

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

  /** How many active licences stand on an asset. */
  LicenceCount: defineQuery(z.strictObject({ asset: ShortId }), ({ asset }, { state, now }) =>
    countLicences(state, asset, now),
  ),
};
