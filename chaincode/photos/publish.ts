import { type VersionResult } from '../../protocol/actions';
import { type Asset, NO_CREDENTIALS, NO_TEXT } from '../../protocol/asset';
import { type Findings } from '../../protocol/findings';
import { shortId } from '../../protocol/hashing';
import { accept, refuse, type Refused } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { scoopId } from '../../protocol/scoop';
import { checkTopics } from '../../protocol/topic';
import { topics } from '../admin/tables';
import { type ActionHandler, type Tx } from '../runtime/definition';
import { type State } from '../runtime/state';
import { addCover, addFile, ownAssetWith, ownershipReads } from './ownership';
import { refile } from './refile';
import { holdIfAlike } from './review-queue';
import { assetsOf, feedHead, files, offers, reviewsBy } from './tables';
import { addVersion } from './versions';

function assetIdFor({ network, account, id }: SignedRequest): string {
  return shortId('asset', network, account, id);
}

export const publish: ActionHandler<'asset.publish'> = {
  reads: (request) => [
    topics.at(),
    feedHead.at(),
    offers.at(assetIdFor(request)),
    reviewsBy.at(assetIdFor(request)),
    ...ownershipReads({ ...request.input, ...request.found }),
  ],

  async decide(request, tx) {
    const { account: photographer, input, found = {} } = request;
    const { state } = tx;
    const unknown = checkTopics(input.topics, await state.require(topics.at()));
    if (unknown) return unknown;
    const own = await ownAssetWith(state, photographer, { ...input, ...found });
    if (!own.ok) return own;
    if (own.value !== null) return refile(tx, own.value, input, found);
    if (input.cover !== null) {
      const cover = await ownAssetWith(state, photographer, {
        sha256: input.cover,
        ...found.cover,
      });
      if (!cover.ok) return cover;
    }

    const id = assetIdFor(request);
    if (await isTaken(state, id)) return idTaken();
    const credentials = found.credentials ?? NO_CREDENTIALS;
    const asset = firstVersion(tx, { id, photographer, ...input, credentials });
    return (await holdIfAlike(tx, { asset, found })) ?? accept(await addAsset(tx, asset, found));
  },
};

export const offerScoop: ActionHandler<'scoop.offer'> = {
  reads: ({ account, input }) => [
    feedHead.at(),
    offers.at(scoopId(account, input.orderKey)),
    ...ownershipReads(input),
  ],

  async decide({ account: photographer, input }, tx) {
    const { state } = tx;
    const id = scoopId(photographer, input.orderKey);
    const offer = await state.get(offers.at(id));
    if (offer?.photographer === photographer && offer.sha256 === input.sha256) {
      return accept({ created: false, asset: id, version: offer.version });
    }
    if (await isTaken(state, id)) return idTaken();
    if (await state.get(files.at(input.sha256))) {
      return refuse('already_published', 'These very bytes have been published already.');
    }
    const asset = firstVersion(tx, {
      ...{ id, photographer, ...input, ...NO_TEXT, credentials: NO_CREDENTIALS },
      ...{ kind: 'file', fileName: 'scoop', format: null, width: null, height: null },
      ...{ topics: [], embargo: null, cover: null },
    });
    return accept(await addAsset(tx, asset, {}));
  },
};

/** Ids are short enough for someone to hunt for two that collide, and so rewrite an asset. */
async function isTaken(state: State, id: string): Promise<boolean> {
  return ((await state.get(offers.at(id))) ?? (await state.get(reviewsBy.at(id)))) !== undefined;
}

function idTaken(): Refused {
  return refuse('idempotency_conflict', 'This request id cannot be used. Use a new one.');
}

type Filed = Omit<
  Asset,
  'version' | 'status' | 'publishedAt' | 'updatedAt' | 'reason' | 'editedBy'
>;

function firstVersion({ now }: Tx, filed: Filed): Asset {
  const times = { publishedAt: now, updatedAt: now };
  return { ...filed, version: 1, status: 'available', ...times, reason: null, editedBy: null };
}

export async function addAsset(tx: Tx, asset: Asset, found: Findings): Promise<VersionResult> {
  tx.state.put(assetsOf.at(asset.photographer, asset.id), asset.id);
  await addFile(tx.state, asset, asset.sha256, found);
  await addCover(tx.state, asset, found);
  return addVersion(tx, 'published', asset, { topics: [], files: [] });
}
