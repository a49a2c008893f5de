import { z } from 'zod';
import {
  type Account,
  type Key,
  Label,
  OpenRole,
  PublicKey,
  Role,
  type Scope,
  Scopes,
} from './account';
import { Publication } from './asset';
import type { Channel } from './channels';
import { Instant, Sha256, ShortId } from './scalars';
import { Topic } from './topic';
import { FeeBasisPoints, type Mint, MintOrder, Order, type Receipt } from './trade';

interface ActionSpec {
  channel: Channel;
  /** The scope that the signing key needs; `login` for the key that a password unlocks. */
  needs: Scope | 'login';
  roles: readonly Role[];
  input: z.ZodType;
}

const ANYONE = Role.options;

/** Everything that can be signed, and who may sign it. */
export const ACTIONS = {
  /** Signed by the key that it registers: a login key for a password, else a key with `all`. */
  'account.register': {
    channel: 'clients',
    needs: 'all',
    roles: ANYONE,
    input: z.strictObject({
      role: OpenRole,
      publicKey: PublicKey,
      label: Label,
      login: z.boolean(),
    }),
  },
  'session.open': {
    channel: 'clients',
    needs: 'login',
    roles: ANYONE,
    input: z.strictObject({ publicKey: PublicKey, label: Label, expiresAt: Instant.nullable() }),
  },
  'key.add': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({
      publicKey: PublicKey,
      label: Label,
      scopes: Scopes,
      /** `null` lives as long as the signing key. */
      expiresAt: Instant.nullable(),
    }),
  },
  'key.revoke': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({ key: ShortId }),
  },
  'profile.set': {
    channel: 'clients',
    needs: 'keys',
    roles: ANYONE,
    input: z.strictObject({ hash: Sha256.nullable() }),
  },
  'coins.mint': { channel: 'admin', needs: 'admin', roles: ['admin'], input: MintOrder },
  'topic.add': {
    channel: 'admin',
    needs: 'admin',
    roles: ['admin'],
    input: z.strictObject({ name: Topic }),
  },
  'fee.set': {
    channel: 'admin',
    needs: 'admin',
    roles: ['admin'],
    input: z.strictObject({ feeBasisPoints: FeeBasisPoints }),
  },
  'asset.publish': {
    channel: 'photos',
    needs: 'publish',
    roles: ['photographer'],
    input: Publication,
  },
  'order.place': {
    channel: 'trades',
    needs: 'buy',
    roles: ['customer', 'photographer'],
    input: Order,
  },
} as const satisfies Record<string, ActionSpec>;

export type Action = keyof typeof ACTIONS;
export const Action = z.enum(Object.keys(ACTIONS) as [Action, ...Action[]]);

export type ActionOn<C extends Channel> = {
  [A in Action]: (typeof ACTIONS)[A]['channel'] extends C ? A : never;
}[Action];

export type InputOf<A extends Action> = z.infer<(typeof ACTIONS)[A]['input']>;

/** What the ledger answers to each action. `created` is false if the thing was there already. */
export interface Results {
  'account.register': Account;
  'session.open': Key;
  'key.add': Key;
  'key.revoke': Key;
  'profile.set': { hash: string | null; previous: string | null };
  'coins.mint': { created: boolean; mint: Mint };
  'topic.add': { created: boolean; name: string };
  'fee.set': { feeBasisPoints: number };
  'asset.publish': { created: boolean; asset: string; version: number };
  'order.place': { created: boolean; receipt: Receipt };
}
