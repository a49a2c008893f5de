import { accept } from '../../protocol/refusals';
import type { StepHandler } from '../runtime/definition';
import { files, offers } from './tables';

/** The mark is copied to the offer, so that an order learns of it with no further read. */
export const markFile: StepHandler<'file.mark'> = {
  reads: ({ sha256 }) => [files.at(sha256)],

  async decide({ sha256, lost: isLost }, { state }) {
    const file = await state.get(files.at(sha256));
    if (!file || (file.lost ?? false) === isLost) return accept(null);
    const lost = isLost || undefined;
    state.put(files.at(sha256), { ...file, lost });
    const offer = await state.require(offers.at(file.asset));
    if (offer.sha256 === sha256) state.put(offers.at(file.asset), { ...offer, lost });
    return accept(null);
  },
};
