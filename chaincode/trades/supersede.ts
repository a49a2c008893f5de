import { accept } from '../../protocol/refusals';
import { offers } from '../photos/tables';
import type { StepHandler } from '../runtime/definition';
import { versionFloors } from './tables';

/**
 * A read of `photos` is not validated, so an order for an old version could commit long after its
 * correction. Every order reads the floor, which makes such an order conflict with this step. From
 * then on, all who are to be told of the correction are known.
 */
export const supersede: StepHandler<'versions.supersede'> = {
  reads: ({ asset }) => [offers.at(asset), versionFloors.at(asset)],
  async decide({ asset, version }, { state }) {
    const offer = await state.get(offers.at(asset));
    if (!offer || offer.version < version) return 'behind';
    const floor = (await state.get(versionFloors.at(asset))) ?? 1;
    if (floor < version) state.put(versionFloors.at(asset), version);
    return accept(null);
  },
};
