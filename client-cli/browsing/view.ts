import type { Coin } from '../../protocol/money';
import { type Asset, creditLine, Licence } from '../../protocol/asset';
import type { FeedEntry } from '../../protocol/feed';
import { type PublicAccount } from '../../protocol/http/replies';
import { credentialsText } from '../../protocol/review-wording';
import { generatedLabel } from '../../protocol/source-type';
import { placeOf, shownText, TEXT_LABELS, TEXT_NAMES } from '../../protocol/text-labels';
import { type Field, fields } from '../terminal/layout';
import { type Line, lineWidth } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { exactTime, fileSize, number, time, inMoney } from '../terminal/units';

const INDENT = '    ';
const SUMMARY_LENGTH = 160;

const CLOSED: Partial<Record<Asset['status'], string>> = {
  sold: 'SOLD exclusively',
  withdrawn: 'WITHDRAWN from sale',
  killed: 'KILLED: do not use',
  held: 'HELD, and not on sale: see "hyperpubsub reviews"',
};

/** It begins with the label of a generated picture, so that no view of one is without it. */
export function headline(
  asset: Pick<Asset, 'title' | 'caption' | 'fileName' | 'digitalSourceType'>,
  maxLength = SUMMARY_LENGTH,
): string {
  const label = generatedLabel(asset);
  const name = asset.title ?? asset.caption ?? asset.fileName;
  return oneLine(label === null ? name : `[${label}] ${name}`, maxLength);
}

export function embargoField(embargo: string | null): Field {
  if (embargo === null) return ['Embargo', null];
  return Date.parse(embargo) > Date.now()
    ? ['EMBARGO', `not for use before ${exactTime(embargo)}`, 'alarm']
    : ['Embargo', `ended ${exactTime(embargo)}`];
}

export function generatedField(asset: Pick<Asset, 'digitalSourceType'>): Field {
  return ['GENERATED', generatedLabel(asset), 'caution'];
}

export function credentialsField({ credentials }: Asset): Field {
  const style = credentials.state === 'altered' ? 'alarm' : undefined;
  return ['Credentials', credentialsText(credentials), style];
}

/** What must not be missed, for a view that gives an asset only one line. */
export function alerts(asset: Asset): string[] {
  const [label, embargo, lasts] = embargoField(asset.embargo);
  return [
    CLOSED[asset.status] ?? [],
    generatedLabel(asset) ?? [],
    lasts ? `${label}: ${embargo}` : [],
  ].flat();
}

/** The mark comes before the brackets, where no profile can put it. */
function byline(name: string, { profile, verified }: Partial<PublicAccount> = {}): string {
  const known = [profile?.displayName, profile?.location].filter(Boolean).join(', ');
  return [name, verified && '[verified]', known && `(${oneLine(known)})`].filter(Boolean).join(' ');
}

/** Why a version was made, and who besides the photographer had a hand in it. */
function explanation({ reason, editedBy, status }: Asset): string {
  const who = editedBy && `${status === 'killed' ? 'Killed' : 'Caption'} by ${editedBy}`;
  return [reason && `Reason: ${reason}`, who].filter(Boolean).join(' · ');
}

export function priceList({ prices }: Pick<Asset, 'prices'>, coin?: Coin): string {
  return Licence.options
    .flatMap((licence) =>
      prices[licence] === null
        ? []
        : `${licence} ${number(prices[licence])}${inMoney(prices[licence], coin)}`,
    )
    .join(' · ');
}

function fileFacts({ format, width, height, bytes }: Asset): string {
  const pixels = width && height ? `${width} × ${height}` : undefined;
  return [format?.toUpperCase(), pixels, fileSize(bytes)].filter(Boolean).join(', ');
}

/** The caption, where a title has taken its place in the headline. */
export function captionLines({ title, caption }: Pick<Asset, 'title' | 'caption'>): Line[] {
  if (title === null || caption === null) return [];
  return [INDENT + oneLine(caption, Math.min(lineWidth(), SUMMARY_LENGTH) - INDENT.length)];
}

/** A few lines for a list: enough for an editor to decide whether to look closer. */
export function assetSummary(
  asset: Asset,
  prefix = '',
  account?: PublicAccount,
  coin?: Coin,
): Line[] {
  const profile = account?.profile;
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
  if (explanation(asset))
    lines.push({ text: INDENT + oneLine(explanation(asset)), style: 'caution' });
  lines.push(...captionLines(asset));

  const filed = [
    byline(asset.photographer, account),
    asset.topics.join(', '),
    time(asset.updatedAt),
  ].join(' · ');
  lines.push({ text: INDENT + filed, style: 'faint' });
  const reach = [profile?.website, profile?.contact, profile?.about].filter(Boolean).join(' · ');
  if (reach) lines.push({ text: detail(reach), style: 'faint' });
  if (!closed) lines.push({ text: INDENT + priceList(asset, coin), style: 'faint' });
  return [...lines, ''];
}

export function entrySummary({ cursor, type, asset }: FeedEntry): Line[] {
  return assetSummary(asset, `#${cursor} ${type === 'published' ? type : type.toUpperCase()} `);
}

export type Aspect = [label: string, read: (asset: Asset) => string | null];

export const TEXT_ASPECTS = TEXT_NAMES.map((name): Aspect => [
  TEXT_LABELS[name],
  (asset) => shownText(asset, name),
]);

/** How each field reads in a history. */
const TRACKED: Record<string, (asset: Asset) => string | null> = {
  Status: (asset) => (asset.status === 'sold' ? 'available' : asset.status),
  ...Object.fromEntries(TEXT_ASPECTS),
  Topics: (asset) => asset.topics.join(', '),
  Embargo: (asset) => asset.embargo && `not for use before ${exactTime(asset.embargo)}`,
  File: (asset) => `${asset.fileName} (${fileFacts(asset)})`,
  'SHA-256': (asset) => asset.sha256,
  Cover: (asset) => asset.cover,
  Prices: (asset) => priceList(asset),
};

/** One version in a history: the first in full, and of a later one what it changed. */
export function versionSummary(asset: Asset, previous: Asset | undefined): Line[] {
  const changes = Object.entries(TRACKED).flatMap(([label, read]): Field[] => {
    const value = read(asset);
    if (!previous) return [[label, value]];
    return value === read(previous) ? [] : [[label, value || '(removed)']];
  });
  const makers = [
    asset.status === 'killed' && asset.editedBy ? null : asset.photographer,
    asset.editedBy,
  ];
  const made = `${asset.version}, ${time(asset.updatedAt)}, by ${makers.filter(Boolean).join(' and ')}`;
  return [
    ...fields([['Version', made, 'strong'], ['Reason', asset.reason, 'caution'], ...changes]),
    '',
  ];
}

export function assetDetails(asset: Asset, account?: PublicAccount, coin?: Coin): Line[] {
  const profile = account?.profile;
  return fields([
    ['Asset', `${asset.id}, version ${asset.version}`, 'strong'],
    ['Status', CLOSED[asset.status], 'alarm'],
    ['Reason', asset.reason],
    ['Withdrawn by', asset.withdrawnBy],
    [asset.status === 'killed' ? 'Killed by' : 'Caption by', asset.editedBy],
    generatedField(asset),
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
    ['Event', asset.event],
    ['Place', placeOf(asset).join(', ')],
    ['People', asset.people.join(', ')],
    ['Job id', asset.jobId],
    ['Source type', asset.digitalSourceType],
    credentialsField(asset),
    ['Published', `${time(asset.publishedAt)} by ${byline(asset.photographer, account)}`],
    ['About', profile?.about],
    ['Contact', [profile?.contact, profile?.website].filter(Boolean).join(' · ')],
    ['Changed', asset.version > 1 ? time(asset.updatedAt) : null],
    ['Topics', asset.topics.join(', ')],
    ['File', `${asset.fileName} (${fileFacts(asset)})`],
    ['SHA-256', asset.sha256, 'faint'],
    ['Cover', asset.cover && 'a picture, which download --preview saves'],
    ['Prices', asset.status === 'available' ? priceList(asset, coin) : null, 'strong'],
  ]);
}
