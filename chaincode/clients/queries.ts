import { z } from 'zod';
import type { Dependents } from '../../protocol/account';
import { LIMITS } from '../../protocol/limits';
import { accept, type Outcome } from '../../protocol/refusals';
import {
  AccountName,
  NamePart,
  PageLimit,
  ShortId,
  TypedAccountName,
} from '../../protocol/scalars';
import { defineQuery } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { keyringOf, planRevocation } from './revocation';
import {
  accounts,
  keys,
  replacedSealingKeys,
  revokedAt,
  subscriptions,
  toAccount,
  toKey,
} from './tables';

const PageOfAccount = z.strictObject({
  account: AccountName,
  after: z.string().default(''),
  limit: PageLimit.default(LIMITS.defaultPageItems),
});

const PageOfNames = z.strictObject({
  prefix: NamePart.default(''),
  after: NamePart.default(''),
  limit: PageLimit.default(LIMITS.defaultPageItems),
});

/** Sorts after every character that a name can hold. */
const LAST_CHARACTER = '\u{10ffff}';

export const clientsQueries = {
  Account: defineQuery(z.strictObject({ name: TypedAccountName }), ({ name }, { state }) =>
    state.get(accounts.at(name)),
  ),

  Accounts: defineQuery(PageOfNames, ({ prefix, ...query }, { state }) => {
    // A final ς is a σ in a name that goes on, and the two sort next to each other.
    const before = prefix.replace(/ς$/, 'σ') + LAST_CHARACTER;
    const bounds = { from: prefix, after: query.after, before };
    return fillPage(state.scan(accounts.range([], bounds)), query, ([, account]) => [
      account.name,
      toAccount(account),
    ]);
  }),

  Keys: defineQuery(PageOfAccount, async (query, { state }) => {
    const account = await state.get(accounts.at(query.account));
    return fillPage(state.scan(keys.range([query.account], query)), query, ([, key]) => [
      key.id,
      key.login || !account ? undefined : toKey({ ...key, revokedAt: revokedAt(key, account) }),
    ]);
  }),

  /** What else would end if the key `by` revoked this one. */
  Dependents: defineQuery(
    z.strictObject({ account: AccountName, key: ShortId, by: ShortId }),
    async ({ account: name, key, by }, { state, now }): Promise<Outcome<Dependents>> => {
      const account = await state.require(accounts.at(name));
      const revoker = await state.require(keys.at(name, by));
      const plan = planRevocation(await keyringOf(state, account), key, revoker, account, now);
      if (!plan.ok) return plan;
      const { dependents } = plan.value;
      const listed = dependents.filter(({ login }) => !login).map(toKey);
      return accept({ keys: listed, password: listed.length < dependents.length });
    },
  ),

  ReplacedKeys: defineQuery(PageOfAccount.omit({ account: true }), (query, { state }) =>
    fillPage(state.scan(replacedSealingKeys.range([], query)), query, ([, announced]) => [
      announced.account,
      announced,
    ]),
  ),

  Subscriptions: defineQuery(PageOfAccount, (query, { state }) =>
    fillPage(state.scan(subscriptions.range([query.account], query)), query, ([, saved]) => [
      saved.name,
      saved,
    ]),
  ),
};
