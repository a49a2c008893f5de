import { type MarketReader } from '../../network/market';
import type { FiledAsset, FilingResult } from '../../protocol/actions';
import type { Asset, AssetText } from '../../protocol/asset';
import { canonicalJson } from '../../protocol/hashing';
import { forRefiling } from '../../protocol/position-notes';
import { unwrap } from '../../protocol/refusals';
import type { Review } from '../../protocol/review';
import { credentialsText, reviewOutcome, reviewQuestion } from '../../protocol/review-wording';
import { TEXT_LABELS } from '../../protocol/text-labels';
import { unknownReview } from '../../chaincode/photos/reviews';
import { markSold, requireAsset, showAsset } from '../assets/read-assets';
import { created, type Reply } from '../http/route';

// The replies to a publication and a correction, with all that the photographer should be told.

export async function findReview(reader: MarketReader, id: number): Promise<Review> {
  await reader.catchUp('photos');
  return (await reader.query('photos', 'Review', { id })) ?? unwrap(unknownReview(id));
}

function heldWarning(review: Review): string {
  return `${reviewQuestion(review)} ${reviewOutcome(review)} This is review ${review.id}.`;
}

export function withWarnings(asset: FiledAsset, more: readonly string[]): FiledAsset {
  const warnings = [...(asset.warnings ?? []), ...(asset.corrected ? forRefiling(more) : more)];
  return warnings.length > 0 ? { ...asset, warnings } : asset;
}

function credentialWarnings({ credentials }: Asset): string[] {
  if (!['altered', 'unconfirmed'].includes(credentials.state)) return [];
  return [`Buyers see this of its Content Credentials. ${credentialsText(credentials) ?? ''}`];
}

const labels = (names: string[]): string =>
  names.map((name) => TEXT_LABELS[name as keyof AssetText].toLowerCase()).join(', ');

export async function publishReply(
  reader: MarketReader,
  result: FilingResult,
): Promise<Reply<FiledAsset>> {
  const review = result.review === undefined ? undefined : await findReview(reader, result.review);
  if (review?.held && review.status !== 'allowed') {
    return created(withWarnings(review.held, [heldWarning(review)]), result.created);
  }
  const isNew = result.created && !result.refiled;
  const asset = await (isNew ? requireAsset : showAsset)(reader, result.asset, result.version);
  if (!result.refiled) {
    return created(withWarnings(asset, isNew ? credentialWarnings(asset) : []), isNew);
  }
  const { corrected, kept, missing } = result.refiled;
  const warnings = [
    `This is the picture of ${asset.id}, which keeps its file, prices, topics and embargo.`,
    corrected.length > 0 ? `The changed text is now a correction: ${labels(corrected)}.` : [],
    kept.length > 0
      ? `The market has later text, which stays: ${labels(kept)}. Correct the asset to change that.`
      : [],
    missing.length > 0
      ? `The file lacks text that the asset keeps: ${labels(missing)}. Correct the asset to clear it.`
      : [],
  ];
  return created({ ...asset, corrected, warnings: [warnings.flat().join(' ')] }, false);
}

export async function correctionReply(
  reader: MarketReader,
  result: FilingResult,
): Promise<Reply<FiledAsset>> {
  const asset = await requireAsset(reader, result.asset, result.version);
  if (result.review !== undefined) {
    const warning = heldWarning(await findReview(reader, result.review));
    return created(withWarnings(asset, [`The new file is held. ${warning}`]), false);
  }
  if (!result.created) return created(asset, false);
  const before = await requireAsset(reader, asset.id, asset.version - 1);
  const warnings = before.sha256 === asset.sha256 ? [] : credentialWarnings(asset);
  if (canonicalJson(before.prices) !== canonicalJson(asset.prices)) {
    const [{ status } = asset] = await markSold(reader, [asset]);
    const why = status === 'sold' ? 'has been sold exclusively' : 'is withdrawn from sale';
    if (status !== 'available') warnings.push(`Nobody can buy at these prices: the asset ${why}.`);
  }
  return created(withWarnings(asset, warnings));
}
