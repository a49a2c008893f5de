import { z } from 'zod';
import { LIMITS } from '../../protocol/limits';
import { AccountName, PageLimit, TypedAccountName } from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { accounts, keys, revokedAt, subscriptions, toKey } from './tables';

const PageOfAccount = z.strictObject({
  account: AccountName,
  after: z.string().default(''),
  limit: PageLimit.default(LIMITS.defaultPageItems),
});

export const clientsQueries = {
  Account: defineQuery(z.strictObject({ name: TypedAccountName }), ({ name }, { state }) =>
    state.get(accounts.at(name)),
  ),

  Keys: defineQuery(PageOfAccount, async (query, { state }) => {
    const account = await state.get(accounts.at(query.account));
    return fillPage(state.scan(keys.range([query.account], query)), query, ([, key]) => [
      key.id,
      key.login || !account ? undefined : toKey({ ...key, revokedAt: revokedAt(key, account) }),
    ]);
  }),

  Subscriptions: defineQuery(PageOfAccount, (query, { state }) =>
    fillPage(state.scan(subscriptions.range([query.account], query)), query, ([, saved]) => [
      saved.name,
      saved,
    ]),
  ),
};
