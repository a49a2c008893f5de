import type { Asset } from '../../protocol/asset';
import { shortId } from '../../protocol/hashing';
import { accept, refuse } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { checkTopics } from '../../protocol/topic';
import { topics } from '../admin/tables';
import type { ActionHandler } from '../runtime/definition';
import { notePicture, pictureReads } from './pictures';
import { checkFile } from './rules';
import { feedHead, files, offers } from './tables';
import { addVersion } from './versions';

function assetIdFor({ network, account, id }: SignedRequest): string {
  return shortId('asset', network, account, id);
}

export const publish: ActionHandler<'asset.publish'> = {
  reads: (request) => [
    topics.at(),
    feedHead.at(),
    files.at(request.input.sha256),
    offers.at(assetIdFor(request)),
    ...pictureReads(request.picture),
  ],

  async decide(request, tx) {
    const { account: photographer, input } = request;
    const { state } = tx;
    const earlier = await state.get(files.at(input.sha256));
    const refused =
      checkTopics(input.topics, await state.require(topics.at())) ??
      checkFile(earlier, photographer);
    if (refused) return refused;
    if (earlier && !earlier.freed) {
      const { version } = await state.require(offers.at(earlier.asset));
      return accept({ created: false, asset: earlier.asset, version });
    }

    const id = assetIdFor(request);
    // Ids are short enough for someone to hunt for two that collide, and so rewrite an asset.
    if (await state.get(offers.at(id))) {
      return refuse('idempotency_conflict', 'This request id cannot be used. Use a new one.');
    }
    const asset: Asset = {
      id,
      version: 1,
      status: 'available',
      photographer,
      ...input,
      publishedAt: tx.now,
      updatedAt: tx.now,
      reason: null,
      editedBy: null,
    };
    state.put(files.at(input.sha256), { asset: id, version: 1, photographer });
    await notePicture(state, request.picture, input.sha256);
    return accept(await addVersion(tx, 'published', asset, { topics: [], files: [] }));
  },
};
