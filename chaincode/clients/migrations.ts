import type { KeyOrigin } from '../../protocol/account';
import type { Results } from '../../protocol/actions';
import { withoutOperators } from '../../protocol/text';
import { defineMigration } from '../runtime/definition';
import { type OutcomeRecord, pipelineTables } from '../runtime/tables';
import { replacesReset } from './revocation';
import { accounts, keys, revokedAt, subscriptions } from './tables';

interface Made {
  account: string;
  id: string;
  origin: KeyOrigin;
  /** The password that this one replaced. */
  previous?: string | null;
}

function keyMadeBy({ action, outcome }: OutcomeRecord, account: string): Made | undefined {
  if (!outcome.ok) return undefined;
  const { value } = outcome;
  switch (action) {
    case 'session.open':
      return { account, id: (value as Results[typeof action]).id, origin: 'password' };
    case 'key.add':
      return { account, id: (value as Results[typeof action]).id, origin: 'key' };
    case 'password.set': {
      const { loginKey, previous } = value as Results[typeof action];
      return { account, id: loginKey, origin: 'key', previous };
    }
    case 'account.reset': {
      const reset = value as Results[typeof action];
      return { account: reset.account.name, id: reset.key.id, origin: 'reset' };
    }
    default:
      return undefined;
  }
}

/** In format 1 a key does not say where it came from, but the request that made it has an outcome. */
export const migrations = [
  defineMigration(keys, (key, [account = ''], { state }) => {
    state.put(keys.at(account, key.id), { ...key, origin: 'registration', grantedBy: null });
  }),

  defineMigration(pipelineTables.clients.outcomes, async (record, [signer = ''], { state }) => {
    if (typeof record === 'string') return;
    const made = keyMadeBy(record, signer);
    if (!made) return;
    const { account, id, origin, previous } = made;
    const key = await state.require(keys.at(account, id));
    const grantedBy = origin === 'reset' ? null : (previous ?? record.key);
    state.put(keys.at(account, id), { ...key, origin, grantedBy });
  }),

  // A reset token whose owner has her own way in by now ends, as it would have under these rules.
  defineMigration(keys, async (key, [name = ''], { state, now }) => {
    if (key.grantedBy === null || !replacesReset(key)) return;
    const account = await state.require(accounts.at(name));
    let granter = await state.require(keys.at(name, key.grantedBy));
    while (key.login && granter.login && granter.grantedBy !== null) {
      granter = await state.require(keys.at(name, granter.grantedBy));
    }
    if (granter.origin !== 'reset' || revokedAt(key, account) !== null) return;
    state.put(keys.at(name, granter.id), { ...granter, revokedAt: granter.revokedAt ?? now });
  }),

  // In format 1 a query has no operators, so `OR` asks for that word and `-5` for the number.
  defineMigration(subscriptions, (saved, [account = ''], { state }) => {
    const q = saved.q === null ? null : withoutOperators(saved.q);
    if (q !== saved.q) state.put(subscriptions.at(account, saved.name), { ...saved, q });
  }),
];
