import { subscriptions } from '../../chaincode/clients/tables';
import { edits, versions } from '../../chaincode/photos/tables';
import type { Ref } from '../../chaincode/runtime/table';
import { type Action, ACTIONS, type EditResult, type VersionResult } from '../../protocol/actions';
import type { Outcome } from '../../protocol/refusals';
import { isAction, type SignedRequest } from '../../protocol/request';
import type { Allowance } from './allowances';

const OWN_ALLOWANCE: Partial<Record<Action, Allowance>> = {
  'asset.publish': 'work',
  'asset.correct': 'work',
  'subscription.ack': 'work',
  'sealed.append': 'work',
  'scoop.offer': 'work',
  'session.open': 'logins',
};

/** A sale is paid for, and the others can happen only once to something that was charged for. */
const FREE_IF_NEW: readonly Action[] = ['order.place', 'asset.withdraw', 'asset.kill'];

/** Publishing a file this many times larger than its request is free, since the quota bounds it. */
const LARGE_FILE_RATIO = 50;

/** What an action draws on if it succeeds and is not free. */
export function allowanceOf(action: Action): Allowance {
  // The actions that need `all` are those by which an owner shuts a thief out.
  return OWN_ALLOWANCE[action] ?? (ACTIONS[action].needs === 'all' ? 'passwords' : 'other');
}

/** What a request with this outcome draws on, or nothing if it is free. */
export function allowanceFor(
  request: SignedRequest,
  outcome: Outcome<unknown>,
): Allowance | undefined {
  if (!outcome.ok) return 'other';
  if (ACTIONS[request.action].needs === 'admin') return undefined;
  const isLargeFile =
    isAction(request, 'asset.publish') &&
    request.input.bytes >= LARGE_FILE_RATIO * request.compact.length;
  const { created } = (outcome.value ?? {}) as { created?: boolean };
  const isFree = created === true && (isLargeFile || FREE_IF_NEW.includes(request.action));
  return isFree ? undefined : allowanceOf(request.action);
}

/** The row that a request wrote anew, where that can be far larger than it and its answer. */
export function rowWritten(
  request: SignedRequest,
  outcome: Outcome<unknown>,
): Ref<unknown> | undefined {
  if (!outcome.ok) return undefined;
  if (isAction(request, 'subscription.ack')) {
    return subscriptions.at(request.account, request.input.name);
  }
  const result = (outcome.value ?? {}) as Partial<VersionResult & EditResult>;
  const { created, asset, version, edit } = result;
  if (!created) return undefined;
  if (asset !== undefined && version !== undefined) return versions.at(asset, version);
  return edit === undefined ? undefined : edits.at(edit);
}
