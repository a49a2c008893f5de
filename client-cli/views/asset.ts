import { type Asset, creditLine, Licence } from '../../protocol/asset';
import type { FeedEntry } from '../../protocol/feed';
import { type Field, fields } from '../terminal/layout';
import { type Line, lineWidth } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { exactTime, fileSize, number, time } from './units';

const INDENT = '    ';
const SUMMARY_LENGTH = 160;

const CLOSED: Partial<Record<Asset['status'], string>> = {
  sold: 'SOLD exclusively',
  withdrawn: 'WITHDRAWN from sale',
  killed: 'KILLED: do not use',
};

export function headline(asset: Asset, maxLength = SUMMARY_LENGTH): string {
  return oneLine(asset.title ?? asset.caption ?? asset.fileName, maxLength);
}

export function embargoField(embargo: string | null): Field {
  if (embargo === null) return ['Embargo', null];
  return Date.parse(embargo) > Date.now()
    ? ['EMBARGO', `not for use before ${exactTime(embargo)}`, 'alarm']
    : ['Embargo', `ended ${exactTime(embargo)}`];
}

function priceList({ prices }: Asset): string {
  return Licence.options
    .flatMap((licence) => (prices[licence] === null ? [] : `${licence} ${number(prices[licence])}`))
    .join(' · ');
}

function fileFacts({ format, width, height, bytes }: Asset): string {
  const pixels = width && height ? `${width} × ${height}` : undefined;
  return [format?.toUpperCase(), pixels, fileSize(bytes)].filter(Boolean).join(', ');
}

/** A few lines for a list: enough for an editor to decide whether to look closer. */
export function assetSummary(asset: Asset, prefix = ''): Line[] {
  const width = Math.min(lineWidth(), SUMMARY_LENGTH);
  const lead = `${prefix}${asset.id}  `;
  const detail = (text: string): string => INDENT + oneLine(text, width - INDENT.length);
  const lines: Line[] = [
    { text: lead + headline(asset, Math.max(20, width - lead.length)), style: 'strong' },
  ];

  const closed = CLOSED[asset.status];
  const [label, embargo, style] = embargoField(asset.embargo);
  if (closed) lines.push({ text: INDENT + closed, style: 'alarm' });
  if (embargo && style) lines.push({ text: `${INDENT}${label}: ${embargo}`, style });
  if (asset.title !== null && asset.caption !== null) lines.push(detail(asset.caption));

  const filed = [asset.photographer, asset.topics.join(', '), time(asset.updatedAt)].join(' · ');
  lines.push({ text: INDENT + filed, style: 'faint' });
  if (!closed) lines.push({ text: INDENT + priceList(asset), style: 'faint' });
  return [...lines, ''];
}

export function entrySummary({ cursor, type, asset }: FeedEntry): Line[] {
  return assetSummary(asset, `#${cursor} ${type === 'published' ? '' : `${type.toUpperCase()} `}`);
}

export function assetDetails(asset: Asset): Line[] {
  return fields([
    ['Asset', `${asset.id}, version ${asset.version}`, 'strong'],
    ['Status', CLOSED[asset.status], 'alarm'],
    ['Reason', asset.reason],
    embargoField(asset.embargo),
    ['Title', asset.title],
    ['Caption', asset.caption],
    ['Keywords', asset.keywords.join(', ')],
    ['Instructions', asset.instructions, 'caution'],
    ['Usage terms', asset.usageTerms, 'caution'],
    ['Credit', creditLine(asset)],
    ['Creator', asset.creator],
    ['Copyright', asset.copyright],
    ['Taken', asset.takenAt?.replace('T', ' ')],
    ['Published', `${time(asset.publishedAt)} by ${asset.photographer}`],
    ['Changed', asset.version > 1 ? time(asset.updatedAt) : null],
    ['Topics', asset.topics.join(', ')],
    ['File', `${asset.fileName} (${fileFacts(asset)})`],
    ['SHA-256', asset.sha256, 'faint'],
    ['Prices', asset.status === 'available' ? priceList(asset) : null, 'strong'],
  ]);
}
