import { hasScope, type Key } from '../../protocol/account';
import type { Subscription } from '../../protocol/subscription';
import type { State } from '../runtime/state';
import type { Ref } from '../runtime/table';
import { ownCursors, subscriptions } from './tables';

// Each named token that can acknowledge has a cursor of its own in every subscription, so that
// editors do not mark entries as read for each other. All other keys share the subscription's.

type Reader = Pick<Key, 'id' | 'origin' | 'scopes'>;

/** With the time in the key, a subscription that is made again inherits no cursors. */
function cursorOf(account: string, saved: Subscription, whose: string): Ref<number> {
  return ownCursors.at(account, saved.name, saved.createdAt, whose);
}

/** Where tokens that are older than the subscription begin. */
export const startOf = (account: string, saved: Subscription): Ref<number> =>
  cursorOf(account, saved, 'start');

function hasOwnCursors({ origin, scopes }: Reader): boolean {
  return origin === 'key' && hasScope(scopes, 'subscribe');
}

/** A key's cursor is the first of these that exists, or else the subscription's. It writes the first. */
export function cursorRefs(account: string, saved: Subscription, key: Reader): Ref<number>[] {
  return hasOwnCursors(key) ? [cursorOf(account, saved, key.id), startOf(account, saved)] : [];
}

export function withCursor(saved: Subscription, found: (number | undefined)[]): Subscription {
  return { ...saved, cursor: found.find((cursor) => cursor !== undefined) ?? saved.cursor };
}

/** A new token begins where the account now is. */
export async function startOwnCursors(state: State, account: string, key: Reader): Promise<void> {
  if (!hasOwnCursors(key)) return;
  for await (const [, saved] of state.scan(subscriptions.range([account]))) {
    state.put(cursorOf(account, saved, key.id), saved.cursor);
  }
}
