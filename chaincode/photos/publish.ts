import type { Asset } from '../../protocol/asset';
import type { FeedEntry } from '../../protocol/feed';
import { shortId } from '../../protocol/hashing';
import { accept, type Refused, refuse } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { checkTopics, withAncestors } from '../../protocol/topic';
import { offerOf } from '../../protocol/trade';
import { topics } from '../admin/tables';
import type { ActionHandler, Tx } from '../runtime/definition';
import { feed, feedHead, files, offers, type Posting, topicFeeds, versions } from './tables';

function assetIdFor({ network, account, id }: SignedRequest): string {
  return shortId('asset', network, account, id);
}

export function publishedByAnother(asset: string): Refused {
  return refuse(
    'already_published',
    `Another photographer has published these very bytes, as ${asset}. If they are yours, tell an admin.`,
    { asset },
  );
}

export const publish: ActionHandler<'asset.publish'> = {
  reads: (request) => [
    topics.at(),
    feedHead.at(),
    files.at(request.input.sha256),
    offers.at(assetIdFor(request)),
  ],

  async decide(request, tx) {
    const { account: photographer, input } = request;
    const { state } = tx;
    const unknownTopic = checkTopics(input.topics, await state.require(topics.at()));
    if (unknownTopic) return unknownTopic;

    const earlier = await state.get(files.at(input.sha256));
    if (earlier && earlier.photographer !== photographer) return publishedByAnother(earlier.asset);
    if (earlier) {
      const { version } = await state.require(offers.at(earlier.asset));
      return accept({ created: false, asset: earlier.asset, version });
    }

    const id = assetIdFor(request);
    // Ids are short enough for someone to hunt for two that collide, and so rewrite an asset.
    if (await state.get(offers.at(id))) {
      return refuse('idempotency_conflict', 'This request id cannot be used. Use a new one.');
    }
    state.put(files.at(input.sha256), { asset: id, version: 1, photographer });
    await addVersion(tx, 'published', {
      id,
      version: 1,
      status: 'available',
      photographer,
      ...input,
      publishedAt: tx.now,
      updatedAt: tx.now,
      reason: null,
    });
    return accept({ created: true, asset: id, version: 1 });
  },
};

/** Stores a version and gives it the feed's next number. */
async function addVersion(tx: Tx, type: FeedEntry['type'], asset: Asset): Promise<void> {
  const { state } = tx;
  const cursor = ((await state.get(feedHead.at())) ?? 0) + 1;
  const posting: Posting = { type, asset: asset.id, version: asset.version };
  state.put(versions.at(asset.id, asset.version), asset);
  state.put(offers.at(asset.id), offerOf(asset));
  state.put(feedHead.at(), cursor);
  state.put(feed.at(cursor), posting);
  for (const topic of withAncestors(asset.topics)) state.put(topicFeeds.at(topic, cursor), posting);
  tx.emit({ type: `asset.${type}`, asset: asset.id, version: asset.version, cursor });
}
