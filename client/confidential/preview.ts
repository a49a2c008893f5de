import { parse } from 'node:path';
import type { ConfidentialAsset } from '../../confidential/asset';
import { renderPreviews } from '../../media';
import { creditLine } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import { generatedLabel } from '../../protocol/source-type';
import type { DescribedFile } from './describe-file';

export function isPriced({ prices }: ConfidentialAsset): boolean {
  return Object.values(prices).some((price) => price !== null);
}

export interface Preview {
  asset: ConfidentialAsset;
  content: Buffer;
  look: string | undefined;
}

/** What readers get of a file that has a price. A plain file has only a line of text. */
export async function previewOf(
  { asset, facts }: DescribedFile,
  contact?: string,
): Promise<Preview> {
  const { fileName, bytes, creator, copyright } = asset;
  const digitalSourceType = generatedLabel(asset) === null ? null : asset.digitalSourceType;
  const marks = { credit: creditLine(asset), creator, copyright, digitalSourceType };
  const previews = facts && (await renderPreviews(facts.photo, marks));
  const content =
    previews?.preview ?? Buffer.from(`${fileName} is for sale, and has no preview.\n`);
  const ending = `-preview.${previews ? 'jpg' : 'txt'}`;
  const stem = parse(fileName).name.slice(0, LIMITS.fileNameLength - ending.length);
  const standIn = { fileName: stem.replace(/\p{Cs}$/u, '') + ending, bytes: content.length };
  const original = { fileName, bytes, ...(contact !== undefined && { contact }) };
  return { asset: { ...asset, ...standIn, original }, content, look: previews?.look };
}
