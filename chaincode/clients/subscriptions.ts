import { defined } from '../../protocol/defined';
import { filterFor } from '../../protocol/feed';
import { LIMITS } from '../../protocol/limits';
import {
  accept,
  changedMeanwhile,
  type Outcome,
  refuse,
  type Refused,
} from '../../protocol/refusals';
import { asksTheSame, criteriaOf, type Subscription } from '../../protocol/subscription';
import { quoted } from '../../protocol/text';
import type { ActionHandler, Tx } from '../runtime/definition';
import type { Ref } from '../runtime/table';
import { cursorRefs, startOf, withCursor } from './cursors';
import { keys, subscriptionCounts, subscriptions } from './tables';

interface Named {
  account: string;
  keyId: string;
  input: { name: string };
}

const refOf = ({ account, input }: Named): Ref<Subscription> =>
  subscriptions.at(account, input.name);

export function unknownSubscription(name: string): Refused {
  return refuse(
    'unknown_subscription',
    `There is no subscription ${quoted(name)}. List the subscriptions to see.`,
  );
}

async function signersCursors(
  { state }: Tx,
  { account, keyId }: Named,
  saved: Subscription,
): Promise<Ref<number>[]> {
  return cursorRefs(account, saved, await state.require(keys.at(account, keyId)));
}

async function asSeenBySigner(tx: Tx, request: Named, saved: Subscription): Promise<Subscription> {
  const refs = await signersCursors(tx, request, saved);
  await tx.state.load(refs);
  return withCursor(saved, await Promise.all(refs.map((ref) => tx.state.get(ref))));
}

function save(tx: Tx, account: string, subscription: Subscription): Outcome<Subscription> {
  const filter = filterFor(criteriaOf(subscription));
  if (!filter.ok) return filter;
  tx.state.put(subscriptions.at(account, subscription.name), subscription);
  tx.emit({ type: 'subscription.changed', account });
  return accept(subscription);
}

/** `clients` cannot read `photos`, so the request says where the feed now is. */
export const createSubscription: ActionHandler<'subscription.create'> = {
  reads: (request) => [refOf(request), subscriptionCounts.at(request.account)],
  async decide(request, tx) {
    const { account, input } = request;
    const existing = await tx.state.get(refOf(request));
    if (existing) {
      return asksTheSame(existing, input)
        ? accept({ created: false, subscription: await asSeenBySigner(tx, request, existing) })
        : refuse(
            'name_taken',
            `The subscription ${quoted(input.name)} asks for something else. Change it, or choose another name.`,
          );
    }
    const count = (await tx.state.get(subscriptionCounts.at(account))) ?? 0;
    if (count >= LIMITS.subscriptions) {
      return refuse(
        'limit_reached',
        `An account has at most ${LIMITS.subscriptions} subscriptions. Delete one first.`,
      );
    }
    const saved = save(tx, account, { ...input, createdAt: tx.now, updatedAt: tx.now });
    if (!saved.ok) return saved;
    tx.state.put(startOf(account, saved.value), input.cursor);
    tx.state.put(subscriptionCounts.at(account), count + 1);
    return accept({ created: true, subscription: saved.value });
  },
};

export const changeSubscription: ActionHandler<'subscription.change'> = {
  reads: (request) => [refOf(request)],
  async decide(request, tx) {
    const { name, changes, basedOn } = request.input;
    const existing = await tx.state.get(refOf(request));
    if (!existing) return unknownSubscription(name);
    if (basedOn !== undefined && basedOn !== existing.updatedAt)
      return changedMeanwhile('The subscription has');
    const saved = save(tx, request.account, {
      ...existing,
      ...defined(changes),
      updatedAt: tx.now,
    });
    return saved.ok ? accept(await asSeenBySigner(tx, request, saved.value)) : saved;
  },
};

export const deleteSubscription: ActionHandler<'subscription.delete'> = {
  reads: (request) => [refOf(request), subscriptionCounts.at(request.account)],
  async decide(request, tx) {
    const { account, input } = request;
    const existing = await tx.state.get(refOf(request));
    if (!existing) return unknownSubscription(input.name);
    const count = await tx.state.require(subscriptionCounts.at(account));
    tx.state.delete(refOf(request));
    tx.state.put(subscriptionCounts.at(account), count - 1);
    tx.emit({ type: 'subscription.changed', account });
    return accept(await asSeenBySigner(tx, request, existing));
  },
};

/** Only forwards, so that a slow device cannot undo what a faster one has read. */
export const acknowledge: ActionHandler<'subscription.ack'> = {
  reads: (request) => [refOf(request)],
  async decide(request, tx) {
    const { name, cursor } = request.input;
    const existing = await tx.state.get(refOf(request));
    if (!existing) return unknownSubscription(name);
    const { cursor: reached } = await asSeenBySigner(tx, request, existing);
    if (cursor <= reached) return accept({ name, cursor: reached });
    const [own] = await signersCursors(tx, request, existing);
    if (own) tx.state.put(own, cursor);
    else tx.state.put(refOf(request), { ...existing, cursor });
    return accept({ name, cursor });
  },
};
