import type { AssetChange } from './http/desk-inputs';
import { type Intent, intent } from './intents';
import { RefusalError } from './refusals';

type ChangeAction = `asset.${'correct' | 'withdraw' | 'pull' | 'kill' | 'takedown'}`;

/** An admin's withdrawal and kill are actions of their own. */
export function changeIntent(change: AssetChange, isAdmin: boolean): Intent<ChangeAction> {
  if (change.action === 'correct') {
    const { action, asset, reason = null, basedOn, ...changes } = change;
    return intent('asset.correct', { asset, changes, file: null, reason, basedOn });
  }
  const { asset, reason = null } = change;
  if (change.action === 'withdraw' && !isAdmin) return intent('asset.withdraw', { asset, reason });
  if (reason === null) {
    throw new RefusalError('invalid_input', 'reason is needed, for the photographer to read.');
  }
  if (change.action === 'withdraw') return intent('asset.pull', { asset, reason });
  return intent(isAdmin ? 'asset.takedown' : 'asset.kill', { asset, reason });
}
