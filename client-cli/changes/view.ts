import { type Asset, Licence } from '../../protocol/asset';
import type { Notice } from '../../protocol/change';
import { plural } from '../../protocol/text';
import { type Aspect, embargoField, headline, TEXT_ASPECTS } from '../browsing/view';
import { type Field, fields } from '../terminal/layout';
import { type Line, lineWidth } from '../terminal/output';
import { coins, exactTime, fileSize, time } from '../terminal/units';
import { refundProgress } from '../trading/view';

const RULE = '!'.repeat(40);

const ASPECTS: Aspect[] = [
  ...TEXT_ASPECTS,
  ['Topics', (asset) => asset.topics.join(', ')],
  ['Embargo', ({ embargo }) => embargo && exactTime(embargo)],
  ['File name', (asset) => asset.fileName],
  ['File', (asset) => `${fileSize(asset.bytes)}, SHA-256 ${asset.sha256}`],
  ...Licence.options.map((licence): Aspect => [
    licence.charAt(0).toUpperCase() + licence.slice(1),
    ({ prices }) => (prices[licence] === null ? null : coins(prices[licence])),
  ]),
];

export function differences(after: Asset, before: Asset): Field[] {
  return ASPECTS.filter(([, read]) => read(after) !== read(before)).flatMap(
    ([label, read]): Field[] => [
      [label, read(after) ?? '(removed)'],
      ['  was', read(before) ?? '(none)', 'faint'],
    ],
  );
}

/** What a version changed. Without the one `before` it, the text that matters most. */
export function versionDetails(asset: Asset, before: Asset | undefined): Line[] {
  const essentials: Field[] = [
    ['Caption', asset.caption],
    ['Instructions', asset.instructions, 'caution'],
  ];
  const embargoed = asset.embargo !== null && Date.parse(asset.embargo) > Date.now();
  return fields([
    ['Reason', asset.reason, 'caution'],
    ['Caption by', asset.editedBy && `${asset.editedBy}, approved by ${asset.photographer}`],
    ...(before ? differences(asset, before) : essentials),
    embargoField(embargoed ? asset.embargo : null),
  ]);
}

export function correctionNotice({ cursor, asset }: Notice, before: Asset | undefined): Line[] {
  return [
    { text: `#${cursor} CORRECTED ${asset.id}  ${headline(asset)}`, style: 'strong' },
    ...fields([['Version', `${asset.version}, ${time(asset.updatedAt)}`]]),
    ...versionDetails(asset, before),
    '',
  ];
}

/** To a photographer, of her own asset. */
export function adminNotice({ cursor, asset }: Notice): Line[] {
  const what = { killed: 'TAKEN DOWN', withdrawn: asset.withdrawnBy && 'TAKEN OFF SALE' };
  const done = what[asset.status as keyof typeof what] ?? 'GIVEN BACK';
  return [
    { text: `#${cursor} ${done} BY AN ADMIN ${asset.id}  ${headline(asset)}`, style: 'alarm' },
    ...fields([
      ['When', time(asset.updatedAt)],
      ['Reason', asset.reason, 'caution'],
    ]),
    '',
  ];
}

function refundState(refund: Notice['refund']): string {
  if (!refund) return 'under way; see: hyperpubsub licences';
  return refund.paid + refund.owed === 0
    ? 'none, as the licence had expired'
    : refundProgress(refund);
}

/** Framed and in capitals, so that it stands out in a log or a mail as well as in colour. */
export function killNotice({ cursor, asset, refund }: Notice): Line[] {
  const alarm = (text: string): Line => ({ text, style: 'alarm' });
  return [
    alarm(RULE),
    alarm(`#${cursor} KILLED ${asset.id}: DO NOT USE`),
    ...fields([
      ['Asset', headline(asset), 'strong'],
      ['File', asset.fileName],
      ['Reason', asset.reason, 'alarm'],
      ['Killed', `${time(asset.updatedAt)} by ${asset.editedBy ?? asset.photographer}`],
      ['What to do', 'Remove it wherever it is used or stored.'],
      ['Refund', refundState(refund)],
    ]),
    alarm(RULE),
    '',
  ];
}

export interface Sales {
  count: number;
  paid: number;
  /** What the photographer got, after the fee. */
  earned: number;
}

/** What a kill will cost, for stderr. Of the sales, only licences still `active` are refunded. */
export function killDetails(asset: Asset, active: number, { count, paid, earned }: Sales): Line[] {
  const sold = active > 0;
  const sum = (amount: number): string => (active < count ? 'up to ' : '') + coins(amount);
  const source = `${sum(earned)} from ${asset.photographer}: the wallet, then pending payouts, then later earnings`;
  return fields(
    [
      ['Asset', headline(asset), 'strong'],
      ['', `${asset.id}, version ${asset.version}, by ${asset.photographer}`],
      ['Effect', 'Nobody may use, buy or download it again.'],
      ['Refunds', sold ? `${plural(active, 'licence')}, ${sum(paid)}` : 'none so far', 'caution'],
      ['', sold ? source : null],
      ['', sold && paid > earned ? `${sum(paid - earned)} from the platform's fee` : null],
      ['Not refunded', active < count ? plural(count - active, 'expired licence') : null],
    ],
    lineWidth(process.stderr),
  );
}
