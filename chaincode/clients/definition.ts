import { FIRST_ADMIN } from '../../protocol/account';
import type { Definition } from '../runtime/definition';
import {
  addKey,
  createAccount,
  openSession,
  register,
  revoke,
  setPassword,
  setProfile,
} from './actions';
import { reset, suspend } from './admin-actions';
import { newKey } from './rules';
import { accounts, keys } from './tables';

export const clients: Definition<'clients'> = {
  channel: 'clients',
  tables: { accounts, keys },
  actions: {
    'account.register': register,
    'session.open': openSession,
    'key.add': addKey,
    'key.revoke': revoke,
    'profile.set': setProfile,
    'password.set': setPassword,
    'account.suspend': suspend,
    'account.reset': reset,
  },
  steps: {},
  found(tx, publicKey) {
    const key = newKey({ publicKey, label: 'first key', scopes: ['all'], expiresAt: null }, tx.now);
    createAccount(tx, FIRST_ADMIN, 'admin', key);
  },
};
