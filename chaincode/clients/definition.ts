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
import { announceKeys } from './sealing-keys';
import {
  acknowledge,
  changeSubscription,
  createSubscription,
  deleteSubscription,
} from './subscriptions';
import {
  accounts,
  keys,
  replacedSealingKeys,
  sealingKeys,
  subscriptionCounts,
  subscriptions,
} from './tables';

export const clients: Definition<'clients'> = {
  channel: 'clients',
  tables: { accounts, keys, subscriptions, subscriptionCounts, sealingKeys, replacedSealingKeys },
  actions: {
    'account.register': register,
    'session.open': openSession,
    'key.add': addKey,
    'key.revoke': revoke,
    'profile.set': setProfile,
    'password.set': setPassword,
    'account.suspend': suspend,
    'account.reset': reset,
    'subscription.create': createSubscription,
    'subscription.change': changeSubscription,
    'subscription.delete': deleteSubscription,
    'subscription.ack': acknowledge,
    'sealing.announce': announceKeys,
  },
  steps: {},
  found(tx, publicKey) {
    const key = newKey({ publicKey, label: 'first key', scopes: ['all'], expiresAt: null }, tx.now);
    createAccount(tx, FIRST_ADMIN, 'admin', key);
  },
};
