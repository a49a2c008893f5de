import { defineMigration } from '../runtime/definition';
import { feed, files, lineages, unhashedFiles } from './tables';

export const migrations = [
  // In format 1 only the feed says which versions were repricings.
  defineMigration(feed, async ({ type, asset, version }, _, { state }) => {
    if (type !== 'repriced') return;
    const lineage = await state.require(lineages.at(asset));
    const repricings = [...(lineage.repricings ?? []), version];
    state.put(lineages.at(asset), { ...lineage, repricings });
  }),

  // Only a gateway can read the store, so each file waits in a list for its picture hash.
  defineMigration(files, (_, [sha256 = ''], { state }) => {
    state.put(unhashedFiles.at(sha256), sha256);
  }),
];
