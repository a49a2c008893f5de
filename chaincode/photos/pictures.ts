import { z } from 'zod';
import type { ContentCredentials } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { accept, unwrap } from '../../protocol/refusals';
import { PageLimit } from '../../protocol/scalars';
import { defineQuery, type StepHandler, type Tx } from '../runtime/definition';
import { fillPage } from '../runtime/page';
import { addFile, addLook, ownershipReads } from './ownership';
import { openReview } from './review-queue';
import {
  type FileRecord,
  files,
  fileUses,
  offers,
  pictures,
  unhashedFiles,
  versions,
} from './tables';
import { addNextVersion, latestOf } from './versions';

/** Gives a file from format 1 what a new one gets when it is published. */
export const addPicture: StepHandler<'file.picture'> = {
  reads: ({ sha256, found }) => [unhashedFiles.at(sha256), ...ownershipReads({ sha256, ...found })],

  async decide({ sha256, found }, tx) {
    const { state } = tx;
    if (!(await state.get(unhashedFiles.at(sha256)))) return accept(null);
    state.delete(unhashedFiles.at(sha256));
    const file = await state.get(files.at(sha256));
    if (file) {
      if (found.picture !== undefined) await queueTwin(tx, file, found.picture);
      await addFile(state, { ...file, id: file.asset }, sha256, found);
      if (found.credentials) await addCredentials(tx, file.asset, sha256, found.credentials);
      return accept(null);
    }
    for await (const [, id] of state.scan(fileUses.range([sha256]))) {
      const covered = await state.get(versions.at(id, 1));
      if (covered) await addLook(state, covered, found.look, true);
      break;
    }
    return accept(null);
  },
};

/** Twins both stay. The admin is asked about the one that came later. */
async function queueTwin(tx: Tx, file: FileRecord, picture: string): Promise<void> {
  const { state } = tx;
  const known = await state.get(pictures.at(picture));
  if (!known || known.assets.includes(file.asset)) return;
  const records = await Promise.all(known.files.map((sha256) => state.require(files.at(sha256))));
  const [own, ...others] = await Promise.all(
    [file, ...records].map(({ asset, version }) => state.require(versions.at(asset, version))),
  );
  const [first] = others.sort((a, b) => Date.parse(a.updatedAt) - Date.parse(b.updatedAt));
  if (!own || !first) return;
  const [earlier, later] = own.updatedAt < first.updatedAt ? [own, first] : [first, own];
  if ((await state.require(offers.at(later.id))).status === 'killed') return;
  const resembles = { asset: earlier.id, version: earlier.version, cause: 'twin' } as const;
  await openReview(tx, later, later.photographer, { type: 'twin', resembles });
}

async function addCredentials(
  tx: Tx,
  id: string,
  sha256: string,
  credentials: ContentCredentials,
): Promise<void> {
  const latest = unwrap(await latestOf(tx.state, id));
  const { status, editedBy } = latest.asset;
  if (latest.asset.sha256 !== sha256 || status === 'killed') return;
  const reason = 'Its Content Credentials have been checked.';
  await addNextVersion(tx, 'corrected', latest, { credentials, reason, editedBy });
}

export const unhashed = defineQuery(
  z.strictObject({
    after: z.string().default(''),
    limit: PageLimit.default(LIMITS.defaultPageItems),
  }),
  (query, { state }) =>
    fillPage(state.scan(unhashedFiles.range([], query)), query, ([, sha256]) => [sha256, sha256]),
);
