import { type Asset } from '../../protocol/asset';
import { unwrap } from '../../protocol/refusals';
import { blobsOf } from '../../protocol/sealed';
import { defineMigration } from '../runtime/definition';
import { type State } from '../runtime/state';
import { defineTable } from '../runtime/table';
import {
  assetsOf,
  feed,
  type FileRecord,
  files,
  fileUses,
  lineages,
  sealedEntries,
  takedowns,
  unhashedFiles,
} from './tables';
import { latestOf } from './versions';

/** In format 1, a takedown only marked its files as free for others. */
const oldFiles = defineTable<FileRecord & { freed?: true }>('photos', files.name, files.maxBytes);

export const migrations = [
  // In format 1 only the feed says which versions were repricings.
  defineMigration(feed, async ({ type, asset, version }, _, { state }) => {
    if (type !== 'repriced') return;
    const lineage = await state.require(lineages.at(asset));
    const repricings = [...(lineage.repricings ?? []), version];
    state.put(lineages.at(asset), { ...lineage, repricings });
  }),

  // Only a gateway can read the store, so each file waits in a list for its picture hash.
  defineMigration(oldFiles, async ({ freed, ...file }, [sha256 = ''], { state }) => {
    state.put(unhashedFiles.at(sha256), sha256);
    if (!freed) return;
    state.put(files.at(sha256), file);
    noteTakedown(state, unwrap(await latestOf(state, file.asset)).asset);
  }),

  defineMigration(lineages, async (lineage, [id = ''], { state }) => {
    const { asset } = unwrap(await latestOf(state, id));
    state.put(assetsOf.at(asset.photographer, id), id);
    if (asset.cover !== null) {
      state.put(fileUses.at(asset.cover, id), id);
      state.put(unhashedFiles.at(asset.cover), asset.cover);
    }
    // Bytes that are another asset's now were freed by a takedown of this one.
    for (const sha256 of lineage.files) {
      const file = await state.require(files.at(sha256));
      if (file.asset === id) continue;
      state.put(files.at(sha256), { ...file, earlier: [...(file.earlier ?? []), id].slice(-20) });
      noteTakedown(state, asset);
    }
  }),

  defineMigration(sealedEntries, (entry, _, { state }) => {
    for (const { sha256 } of blobsOf(entry)) state.put(fileUses.at(sha256, entry.feed), entry.feed);
  }),
];

function noteTakedown(state: State, { id, photographer, reason, updatedAt: at }: Asset): void {
  const takedown = { asset: id, photographer, reason: reason ?? '', at, releasedTo: null };
  state.put(takedowns.at(id), { ...takedown, changedAt: at });
}
