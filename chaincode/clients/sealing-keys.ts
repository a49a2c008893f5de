import { accept, refuse } from '../../protocol/refusals';
import { fingerprintOf } from '../../protocol/sealed';
import type { ActionHandler } from '../runtime/definition';
import { replacedSealingKeys, sealingKeys } from './tables';

/** Names what it replaces, so that a second device cannot displace the first one's keys unawares. */
export const announceKeys: ActionHandler<'sealing.announce'> = {
  reads: ({ account }) => [sealingKeys.at(account)],

  async decide({ account, input: { keys, replaces } }, { state, now }) {
    const fingerprint = fingerprintOf(keys);
    const current = await state.get(sealingKeys.at(account));
    if (current?.fingerprint === fingerprint) return accept({ created: false, announced: current });
    if ((current?.fingerprint ?? null) !== replaces) {
      return refuse(
        'key_exists',
        current
          ? `The sealing keys of ${account} are ${current.fingerprint}. Import those, or name them to replace them.`
          : `${account} has no sealing keys to replace.`,
      );
    }
    const announced = { account, keys, fingerprint, replaces, announcedAt: now };
    state.put(sealingKeys.at(account), announced);
    if (current) state.put(replacedSealingKeys.at(account), announced);
    return accept({ created: true, announced });
  },
};
