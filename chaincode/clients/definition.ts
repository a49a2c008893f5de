import { FIRST_ADMIN } from '../../protocol/account';
import type { Definition } from '../runtime/definition';
import { createAccount, register, setBankDetails, setProfile } from './actions';
import { invite, reset, suspend, verify } from './admin-actions';
import { addKey, endSessions, openSession, revoke, setPassword } from './key-actions';
import { migrations } from './migrations';
import { announceKeys } from './sealing-keys';
import {
  acknowledge,
  changeSubscription,
  createSubscription,
  deleteSubscription,
} from './subscriptions';
import {
  accounts,
  bankDetails,
  keyCounts,
  keys,
  ownCursors,
  replacedSealingKeys,
  sealingKeys,
  subscriptionCounts,
  subscriptions,
} from './tables';

export const clients: Definition<'clients'> = {
  channel: 'clients',
  tables: {
    accounts,
    bankDetails,
    keys,
    keyCounts,
    subscriptions,
    ownCursors,
    subscriptionCounts,
    sealingKeys,
    replacedSealingKeys,
  },
  actions: {
    'account.register': register,
    'session.open': openSession,
    'key.add': addKey,
    'key.revoke': revoke,
    'sessions.end': endSessions,
    'profile.set': setProfile,
    'bank.set': setBankDetails,
    'password.set': setPassword,
    'account.suspend': suspend,
    'account.verify': verify,
    'account.invite': invite,
    'account.reset': reset,
    'subscription.create': createSubscription,
    'subscription.change': changeSubscription,
    'subscription.delete': deleteSubscription,
    'subscription.ack': acknowledge,
    'sealing.announce': announceKeys,
  },
  steps: {},
  migrations,
  found(tx, publicKey) {
    createAccount(tx, FIRST_ADMIN, 'admin', { publicKey, label: 'first key', login: false });
  },
};
