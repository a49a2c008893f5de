import type { FilingResult } from '../../protocol/actions';
import { type Asset, masked } from '../../protocol/asset';
import { shortId } from '../../protocol/hashing';
import { accept, type Outcome, refuse } from '../../protocol/refusals';
import type { Review } from '../../protocol/review';
import type { Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import {
  fileUses,
  type Hold,
  holds,
  openReviews,
  redactions,
  reviewCount,
  reviews,
  reviewsBy,
  reviewsOf,
  spareFiles,
} from './tables';

type Question = Pick<Review, 'type'> &
  Partial<Pick<Review, 'resembles' | 'reporter' | 'reason' | 'priority'>>;

/** `reader` is the one account that may read it besides the admins. */
export async function openReview(
  tx: Tx,
  { id: asset, photographer }: Pick<Asset, 'id' | 'photographer'>,
  reader: string,
  question: Question,
): Promise<number> {
  const { state } = tx;
  const id = ((await state.get(reviewCount.at())) ?? 0) + 1;
  state.put(reviewCount.at(), id);
  state.put(reviews.at(id), {
    ...{ id, status: 'open', asset, photographer, openedAt: tx.now, decidedAt: null, answer: null },
    ...{ resembles: null, reporter: null, reason: null, priority: null, ...question },
  });
  state.put(openReviews.at(id), id);
  state.put(reviewsOf.at(reader, id), id);
  tx.emit({ type: 'review.changed', review: id });
  return id;
}

/** Keeps a look-alike for an admin. Gives nothing if it is none, or she has allowed it before. */
export async function holdIfAlike(tx: Tx, hold: Hold): Promise<Outcome<FilingResult> | undefined> {
  const { state } = tx;
  const { asset, correction, found } = hold;
  if (!found.resembles) return undefined;
  const subject = [correction?.asset, found.picture ?? asset.sha256, asset.cover];
  const asked = reviewsBy.at(shortId('hold', asset.photographer, JSON.stringify(subject)));
  const number = await state.get(asked);
  const earlier = number === undefined ? undefined : await state.require(reviews.at(number));
  if (earlier?.status === 'allowed') return undefined;
  if (earlier?.status === 'refused') {
    const detail = `An admin has refused this picture, in review ${earlier.id}, which gives the reason.`;
    return refuse('picture_refused', detail, { review: earlier.id });
  }
  const version = correction ? asset.version - 1 : 1;
  // What she sends last is what an admin would publish.
  const waiting = earlier?.status === 'open' ? earlier : undefined;
  const id = waiting?.asset ?? asset.id;
  const question = { type: 'look_alike', resembles: found.resembles } as const;
  const review = waiting?.id ?? (await openReview(tx, asset, asset.photographer, question));
  state.put(asked, review);
  state.put(holds.at(review), { ...hold, asset: { ...asset, id } });
  if (!correction) state.put(reviewsBy.at(id), review);
  state.put(spareFiles.at(id, asset.sha256), asset.sha256);
  for (const sha256 of [asset.sha256, asset.cover ?? []].flat())
    state.put(fileUses.at(sha256, id), id);
  return accept({ created: !waiting, asset: id, version, review });
}

export function closeReview(
  tx: Tx,
  review: Omit<Review, 'held'>,
  status: Review['status'],
  answer: string | null,
): void {
  tx.state.put(reviews.at(review.id), { ...review, status, decidedAt: tx.now, answer });
  tx.state.delete(openReviews.at(review.id));
  tx.emit({ type: 'review.changed', review: review.id });
}

/** Takes her held publication out of the queue, if this is one. */
export async function cancelHold(tx: Tx, id: string, photographer: string): Promise<boolean> {
  const number = await tx.state.get(reviewsBy.at(id));
  const review = number === undefined ? undefined : await tx.state.require(reviews.at(number));
  if (review?.status !== 'open' || review.photographer !== photographer) return false;
  closeReview(tx, review, 'cancelled', null);
  return true;
}

export async function showReview(state: State, id: number): Promise<Review | undefined> {
  const review = await state.get(reviews.at(id));
  if (!review) return undefined;
  const hold = review.type === 'look_alike' ? await state.require(holds.at(id)) : undefined;
  const held: Asset | null = hold ? { ...hold.asset, status: 'held' } : null;
  if (!(await state.get(redactions.at(review.asset)))) return { ...review, held };
  return { ...review, held: held && masked(held), reason: null, answer: null };
}
