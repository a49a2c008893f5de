import { z } from 'zod';
import { LIMITS } from '../../protocol/limits';
import { accept } from '../../protocol/refusals';
import { PageLimit } from '../../protocol/scalars';
import { defineQuery, type StepHandler } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { files, lostFiles, offers } from './tables';

/** The mark is copied to the offer, so that an order learns of it with no further read. */
export const markFile: StepHandler<'file.mark'> = {
  reads: ({ sha256 }) => [files.at(sha256)],

  async decide({ sha256, lost: isLost }, { state }) {
    const file = await state.get(files.at(sha256));
    if (!file || (file.lost ?? false) === isLost) return accept(null);
    const lost = isLost || undefined;
    state.put(files.at(sha256), { ...file, lost });
    if (lost) state.put(lostFiles.at(sha256), sha256);
    else state.delete(lostFiles.at(sha256));
    const offer = await state.require(offers.at(file.asset));
    if (offer.sha256 === sha256) state.put(offers.at(file.asset), { ...offer, lost });
    return accept(null);
  },
};

/** The assets that lack their present original. A killed one needs none. */
export const lostOriginals = defineQuery(
  z.strictObject({
    after: z.string().default(''),
    limit: PageLimit.default(LIMITS.defaultPageItems),
  }),
  (query, { state }) =>
    fillPage(state.scan(lostFiles.range([], query)), query, async ([, sha256]) => {
      const { asset } = await state.require(files.at(sha256));
      const { status, lost } = await state.require(offers.at(asset));
      return [sha256, lost && status !== 'killed' ? asset : undefined];
    }),
);
