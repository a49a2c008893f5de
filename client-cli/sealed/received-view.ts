import type { SavedFile } from '../../client/confidential/save-file';
import { captionLines, embargoField, headline, priceList } from '../browsing/view';
import type { Line } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';

const INDENT = '    ';

/** A file that has been decrypted and saved. Only a sealed one has a `feed`, which sells it. */
export function receivedLines(number: number, { asset, path }: SavedFile, feed = 'FEED'): Line[] {
  const { id, version, editedBy, reason, photographer, topics } = asset;
  const [label, embargo, style] = embargoField(asset.embargo);
  const change = [`CORRECTED, version ${version}`, editedBy && `edited by ${editedBy}`, reason];
  const caution: Line = {
    text: INDENT + oneLine(change.filter(Boolean).join(' · ')),
    style: 'caution',
  };
  return [
    { text: `#${number} ${id}  ${headline(asset)}`, style: 'strong' },
    ...(version > 1 ? [caution] : []),
    ...(embargo && style ? [{ text: `${INDENT}${label}: ${embargo}`, style }] : []),
    ...captionLines(asset),
    `${INDENT}${photographer} · ${topics.join(', ')}`,
    `${INDENT}Saved as ${oneLine(path)}`,
    ...forSaleLines(asset, feed),
  ];
}

function forSaleLines({ id, original, prices }: SavedFile['asset'], feed: string): Line[] {
  if (!original) return [];
  const how =
    original.contact === undefined
      ? `Buy it with: hyperpubsub sealed buy ${feed} ${id} --licence LICENCE`
      : `To buy it, ask ${oneLine(original.contact)}`;
  const text = `That is a PREVIEW. When it was sent, the original cost: ${priceList({ prices })}`;
  return [{ text: INDENT + text, style: 'caution' }, INDENT + how];
}
