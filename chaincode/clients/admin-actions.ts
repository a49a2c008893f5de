import { accept, type Outcome, refuse, type Refused } from '../../protocol/refusals';
import { keyId } from '../../protocol/signing';
import type { ActionHandler, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { createAccount } from './actions';
import { checkName, grantAll } from './rules';
import { type AccountRecord, accounts, keys, toAccount, toKey } from './tables';

function unknownAccount(name: string): Refused {
  return refuse('unknown_account', `There is no account ${name}. Check its spelling.`);
}

/** Not an admin's: one key could otherwise lock every admin out, or widen itself to `all`. */
async function managedAccount(state: State, name: string): Promise<Outcome<AccountRecord>> {
  const account = await state.get(accounts.at(name));
  if (!account) return unknownAccount(name);
  if (account.role !== 'admin') return accept(account);
  return refuse(
    'role_forbidden',
    'An admin cannot be suspended or reset. Revoke its keys instead.',
  );
}

function save(tx: Tx, account: AccountRecord): AccountRecord {
  tx.state.put(accounts.at(account.name), account);
  tx.emit({ type: 'account.changed', account: account.name });
  return account;
}

export const suspend: ActionHandler<'account.suspend'> = {
  reads: ({ input }) => [accounts.at(input.account)],
  async decide({ input }, tx) {
    const account = await managedAccount(tx.state, input.account);
    if (!account.ok) return account;
    const status = input.suspended ? 'suspended' : 'active';
    return accept(toAccount(save(tx, { ...account.value, status })));
  },
};

export const verify: ActionHandler<'account.verify'> = {
  reads: ({ input }) => [accounts.at(input.account)],
  async decide({ input: { account: name, verified } }, tx) {
    const account = await tx.state.get(accounts.at(name));
    return account ? accept(toAccount(save(tx, { ...account, verified }))) : unknownAccount(name);
  },
};

export const invite: ActionHandler<'account.invite'> = {
  reads: ({ input }) => [accounts.at(input.account)],
  async decide({ account: admin, input: { account: name, role, publicKey } }, tx) {
    const refused = checkName(name, await tx.state.get(accounts.at(name)));
    if (refused) return refused;
    const first = { publicKey, label: `invited by ${admin}`, login: false };
    const account = toAccount(createAccount(tx, name, role, first, 'reset'));
    return accept({ account, key: toKey(await tx.state.require(keys.at(name, keyId(publicKey)))) });
  },
};

export const reset: ActionHandler<'account.reset'> = {
  reads: ({ input }) => [accounts.at(input.account)],
  async decide({ account: admin, input: { account: name, publicKey } }, tx) {
    const found = await managedAccount(tx.state, name);
    if (!found.ok) return found;
    const ref = keys.at(name, keyId(publicKey));
    const wanted = { publicKey, label: `reset by ${admin}`, expiresAt: null, grantedBy: null };
    const granted = grantAll({ ...wanted, origin: 'reset' }, await tx.state.get(ref), tx.now);
    if (!granted.ok) return granted;

    const generation = found.value.generation + 1;
    const account = save(tx, { ...found.value, generation, loginKey: null, resetAt: tx.now });
    tx.state.put(ref, { ...granted.value, generation });
    return accept({
      account: toAccount(account),
      key: toKey(granted.value),
      previousLoginKey: found.value.loginKey,
    });
  },
};
