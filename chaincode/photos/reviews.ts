import { areSimilar } from '../../protocol/findings';
import { shortId } from '../../protocol/hashing';
import { accept, type Outcome, refuse, type Refused, unwrap } from '../../protocol/refusals';
import type { Review } from '../../protocol/review';
import { commitmentTo, type SealedPicture } from '../../protocol/scoop';
import type { ActionHandler, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { applyCorrection } from './changes';
import { pullAsset } from './moderation';
import { ownAssetWith } from './ownership';
import { addAsset } from './publish';
import { closeReview, openReview } from './review-queue';
import {
  commitments,
  files,
  type Hold,
  holds,
  openReviews,
  reviewCount,
  reviews,
  reviewsBy,
  versions,
} from './tables';
import { checkBasis, type Latest, latestOf, latestReads } from './versions';

export const report: ActionHandler<'asset.report'> = {
  reads: ({ input }) => [reviewCount.at(), ...latestReads(input.asset)],

  async decide({ account: reporter, input }, tx) {
    const { state } = tx;
    const latest = await latestOf(state, input.asset);
    if (!latest.ok) return latest;
    const priority = input.priority && (await provenBy(state, input.priority, latest.value));
    if (priority && !priority.ok) return priority;

    const asked = reviewsBy.at(shortId('report', reporter, input.asset, priority ? 'proven' : ''));
    const earlier = await state.get(asked);
    if (earlier !== undefined && (await state.get(openReviews.at(earlier)))) {
      return accept({ created: false, review: earlier });
    }
    const question = { reporter, reason: input.reason, priority: priority?.value ?? null };
    const review = await openReview(tx, latest.value.asset, reporter, {
      type: 'report',
      ...question,
    });
    state.put(asked, review);
    return accept({ created: true, review });
  },
};

async function provenBy(
  state: State,
  sealed: SealedPicture,
  { asset, lineage }: Latest,
): Promise<Outcome<Review['priority']>> {
  const entry = await state.get(commitments.at(commitmentTo(sealed)));
  if (!entry) return refuse('invalid_input', 'The market has no sealed entry for this picture.');
  const { publisher } = entry;
  for (const sha256 of lineage.files) {
    const file = await state.require(files.at(sha256));
    const picture = file.picture ?? sha256;
    if (!areSimilar({ ...file, picture }, sealed)) continue;
    const { updatedAt } = await state.require(versions.at(file.asset, file.version));
    if (updatedAt <= entry.at) {
      return refuse('invalid_input', `${asset.id} was published before this was sealed.`);
    }
    return accept({ publisher, sealedAt: entry.at, isSamePicture: picture === sealed.picture });
  }
  const detail = `${asset.id} does not look like the sealed picture. Report it without that proof.`;
  return refuse('invalid_input', detail);
}

export const decideReview: ActionHandler<'review.decide'> = {
  reads: ({ input }) => [reviews.at(input.review)],

  async decide({ account, input: { review: id, allow, reason } }, tx) {
    const { state } = tx;
    const review = await state.get(reviews.at(id));
    if (!review) return unknownReview(id);
    const status = allow ? 'allowed' : 'refused';
    if (review.status === status) return accept({ created: false, review: id });
    // A refusal may be taken back, or a mistake would bar an honest picture for ever.
    if (
      review.status !== 'open' &&
      !(review.status === 'refused' && review.type === 'look_alike')
    ) {
      return refuse('nothing_to_decide', `Review ${id} has been ${review.status} already.`);
    }

    if (review.type === 'look_alike' && allow) {
      const refused = await publishHeld(tx, await state.require(holds.at(id)));
      if (refused) return refused;
    } else if (review.type !== 'look_alike' && !allow) {
      await pullAsset(tx, unwrap(await latestOf(state, review.asset)), reason, account);
    }
    closeReview(tx, review, status, reason);
    return accept({ created: true, review: id });
  },
};

export function unknownReview(id: number): Refused {
  return refuse('not_found', `There is no review ${id}. List the reviews to see.`);
}

async function publishHeld(tx: Tx, hold: Hold): Promise<Refused | undefined> {
  const { state, now } = tx;
  const { asset, correction } = hold;
  const found = { ...hold.found, resembles: undefined };
  if (correction) {
    const latest = unwrap(await latestOf(state, asset.id));
    // What she has corrected while the file waited stands.
    const stale = await checkBasis(state, latest.asset, asset.version - 1, correction.changes);
    const changes = stale ? { fileName: asset.fileName } : correction.changes;
    const input = { ...correction, changes, basedOn: undefined };
    const made = await applyCorrection(tx, asset.photographer, input, found);
    return made.ok ? undefined : made;
  }
  const own = await ownAssetWith(state, asset.photographer, { ...asset, ...found });
  if (!own.ok) return own;
  if (own.value !== null) {
    return refuse('already_published', `This picture has since been published as ${own.value}.`);
  }
  await addAsset(tx, { ...asset, publishedAt: now, updatedAt: now }, found);
  return undefined;
}
