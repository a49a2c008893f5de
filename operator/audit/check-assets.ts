import { accounts } from '../../chaincode/clients/tables';
import * as photos from '../../chaincode/photos/tables';
import { lastPart } from '../../chaincode/runtime/table';
import { Asset } from '../../protocol/asset';
import { withAncestors } from '../../protocol/topic';
import { offerOf } from '../../protocol/trade';
import { checkRights } from './check-rights';
import { fail, failIfDifferent } from './finding';
import type { Replayed } from './replayed';
import type { Counts } from './report';
import { checkForm, checkKey, counter, keyPart, named } from './stored';
import { Tally } from './tally';

const { feed, feedHead, files, killCount, kills, notices, offers, topicFeeds, versions } = photos;

export async function checkAssets(
  replayed: Replayed,
): Promise<Pick<Counts, 'assets' | 'versions'>> {
  const entries = new Tally(replayed.scratch, 'feed entries');
  const killed = new Tally(replayed.scratch, 'kills');
  let previous: Asset | undefined;

  const versionCount = await replayed.each('asset', versions, (asset, key) => {
    checkForm('asset', Asset, asset);
    checkKey('asset', versions.at(asset.id, asset.version), key);
    const before = previous?.id === asset.id ? previous : undefined;
    checkSuccession(before, asset);
    previous = asset;
    named('asset', replayed, accounts.at(asset.photographer));
    named('asset', replayed, files.at(asset.sha256));
    named('asset', replayed, offers.at(asset.id));
    entries.expect(key, 1);
    if (asset.status === 'killed' && before?.status !== 'killed') killed.expect(asset.id, 1);
  });

  const assets = await replayed.each('asset', offers, (offer, key) => {
    const id = keyPart(key, 0);
    const latest = named('asset', replayed, versions.at(id, offer.version));
    const later = replayed.get(versions.at(id, offer.version + 1));
    const problem = "An offer is not that of its asset's latest version.";
    const lost = replayed.get(files.at(offer.sha256))?.lost;
    failIfDifferent('asset', problem, { ...offerOf(later ?? latest), lost }, offer);
  });

  await replayed.each('asset', files, (file, key) => {
    const { sha256, photographer } = named(
      'asset',
      replayed,
      versions.at(file.asset, file.version),
    );
    checkKey('asset', files.at(sha256), key);
    const problem = 'A file is put down to another photographer than its asset.';
    failIfDifferent('asset', problem, photographer, file.photographer);
  });

  await checkFeed(replayed, entries);
  await checkKills(replayed, killed);
  await checkRights(replayed);
  return { assets, versions: versionCount };
}

function checkSuccession(before: Asset | undefined, asset: Asset): void {
  const { photographer, publishedAt, kind } = before ?? asset;
  const due = { ...asset, version: (before?.version ?? 0) + 1, photographer, publishedAt, kind };
  failIfDifferent('asset', 'A version does not follow from the one before it.', due, asset);
  const isRedaction = asset.redacted && asset.status === 'killed' && !before?.redacted;
  if (before?.status === 'killed' && !isRedaction) {
    fail('asset', 'An asset has a version after its kill.');
  }
}

async function checkFeed(replayed: Replayed, entries: Tally): Promise<void> {
  const skipped = counter('asset', replayed, photos.skippedTo.at());
  let last = 0;
  await replayed.each('asset', feed, (posting, key) => {
    const cursor = Number(lastPart(key));
    // Only the latest restore's jump is on record, and any gap before it may be an earlier one's.
    const due = Math.max(last, skipped) + 1;
    if (cursor > skipped) failIfDifferent('asset', 'The feed has a gap.', due, cursor);
    checkKey('asset', feed.at(cursor), key);
    last = cursor;

    const version = versions.at(posting.asset, posting.version);
    const { topics } = named('asset', replayed, version);
    entries.find(version.key, 1);
    for (const topic of withAncestors(topics))
      named('asset', replayed, topicFeeds.at(topic, cursor));
    const isNotice = posting.type === 'corrected' || posting.type === 'killed';
    if (isNotice) named('asset', replayed, notices.at(cursor));
  });
  failIfDifferent(
    'asset',
    "The feed's head is not its last cursor.",
    Math.max(last, skipped),
    counter('asset', replayed, feedHead.at()),
    replayed.placeOf(feedHead.at()),
  );

  for (const index of [topicFeeds, notices]) {
    await replayed.each('asset', index, (posting, key) => {
      const entry = replayed.get(feed.at(Number(lastPart(key))));
      failIfDifferent('asset', 'An index lists something else than the feed.', entry, posting);
    });
  }
  const uneven = entries.firstImbalance();
  if (uneven) {
    const { name: key, ...sums } = uneven;
    fail('asset', 'A version is not in the feed exactly once.', {
      channel: 'photos',
      key,
      ...sums,
    });
  }
}

async function checkKills(replayed: Replayed, killed: Tally): Promise<void> {
  let number = 0;
  await replayed.each('asset', kills, ({ asset }, key) => {
    checkKey('asset', kills.at(++number), key);
    killed.find(asset, 1);
  });
  const count = counter('asset', replayed, killCount.at());
  const place = replayed.placeOf(killCount.at());
  failIfDifferent('asset', 'The kills are miscounted.', number, count, place);
  const uneven = killed.firstImbalance();
  if (uneven) {
    const { name, ...sums } = uneven;
    const problem = 'An asset is not listed for refunds as often as it was killed.';
    fail('asset', problem, { ...replayed.placeOf(offers.at(name)), ...sums });
  }
}
