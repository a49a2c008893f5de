import type { LicenceOffer } from '../../client/order';
import type { Asset } from '../../protocol/asset';
import type { Offers } from '../../protocol/http/replies';
import { frameSales } from '../../protocol/review-wording';
import { plural } from '../../protocol/text';
import type { Receipt, Refund, Terms } from '../../protocol/trade';
import { credentialsField, embargoField, headline } from '../browsing/view';
import { type Field, fields } from '../terminal/layout';
import { type Line, lineWidth } from '../terminal/output';
import { coins, duration, exactTime, number, priced, time } from '../terminal/units';

/** All that a customer agrees to. It goes to stderr, with the question. */
export function offerDetails(
  { asset, earlierLicences, similar, coin }: Offers,
  offer: LicenceOffer,
): Line[] {
  const { licence, price, terms } = offer;
  const earlier =
    earlierLicences === 0 ? 'none' : `${plural(earlierLicences, 'licence')}, which will stay valid`;
  return fields(
    [
      ['Asset', headline(asset), 'strong'],
      ['', `${asset.id}, version ${asset.version}, by ${asset.photographer}`],
      ['Licence', licence],
      ...termsFields(terms),
      embargoField(terms.embargo ?? asset.embargo),
      credentialsField(asset),
      ['Sold before', licence === 'exclusive' ? earlier : null, 'caution'],
      ...(licence === 'exclusive' ? similarFields(similar) : []),
      ['Price', priced(price, coin), 'strong'],
    ],
    lineWidth(process.stderr),
  );
}

const FRAMES_NAMED = 10;

function similarFields(similar: Offers['similar']): Field[] {
  if (similar.length === 0) return [];
  const named = similar.slice(0, FRAMES_NAMED);
  const rest = similar.length - named.length;
  return [
    [
      'Similar',
      `${plural(similar.length, 'frame')}, which your exclusive does not cover`,
      'caution',
    ],
    ...named.map((frame): Field => ['', `${frame.asset}: ${frameSales(frame)}`, 'caution']),
    ['', rest > 0 ? `and ${rest} more` : null],
  ];
}

export function receiptDetails(receipt: Receipt, boughtNow: boolean): Line[] {
  const what = `the ${receipt.licence} licence for ${receipt.asset}`;
  const text = boughtNow
    ? `Bought ${what}: ${coins(receipt.price)}.`
    : `You already hold ${what}. Nothing more was charged.`;
  return [
    { text, style: 'good' },
    ...fields([
      ['Receipt', `${receipt.id}, ${time(receipt.issuedAt)}`],
      ['Reference', receipt.reference],
      ['Expires', receipt.expiresAt && time(receipt.expiresAt)],
      ['Credit', receipt.terms.creditLine],
      embargoField(receipt.terms.embargo),
    ]),
  ];
}

export function refundProgress({ paid, owed }: Refund): string {
  return owed === 0
    ? `${coins(paid)} refunded`
    : `${coins(paid)} paid back so far, and ${number(owed)} still owed`;
}

function standing({ status, refund }: Receipt, asset: Asset): Field {
  if (status === 'refunded') return ['Status', 'KILLED and refunded: do not use', 'alarm'];
  if (refund) return ['Status', `KILLED: do not use. ${refundProgress(refund)}`, 'alarm'];
  if (status === 'expired' && asset.status === 'killed') {
    return ['Status', 'expired, and KILLED: do not use', 'alarm'];
  }
  if (asset.status === 'killed') return ['Status', 'KILLED: do not use. A refund follows', 'alarm'];
  return ['Status', status, status === 'active' ? 'good' : 'caution'];
}

/** The terms as they were sold, beside what has become of the asset since. */
export function fullReceipt(receipt: Receipt, asset: Asset): Line[] {
  const { terms } = receipt;
  const moved = terms.embargo !== null && terms.embargo !== asset.embargo ? terms.embargo : null;
  return fields([
    ['Receipt', receipt.id, 'strong'],
    standing(receipt, asset),
    ['Reason', asset.status === 'killed' ? asset.reason : null, 'alarm'],
    embargoField(asset.embargo),
    ['When bought', moved && `embargoed until ${exactTime(moved)}`],
    ['Asset', headline(asset)],
    ['', `${asset.id}, version ${receipt.version}, by ${receipt.photographer}`],
    ['Now', asset.version > receipt.version ? `version ${asset.version}` : null, 'caution'],
    ['Licence', `${receipt.licence}, on version ${terms.version} of the terms`],
    ['Licensee', `${receipt.customer}, with the key ${receipt.key}`],
    ...termsFields(terms),
    ['Price', coins(receipt.price), 'strong'],
    ['Platform fee', receipt.fee > 0 ? `${coins(receipt.fee)} of that` : null],
    ['Reference', receipt.reference],
    ['Issued', time(receipt.issuedAt)],
    ['Expires', receipt.expiresAt && time(receipt.expiresAt)],
    ['SHA-256', receipt.sha256, 'faint'],
    ['Transaction', receipt.transaction, 'faint'],
  ]);
}

export function termsFields(terms: Terms): Field[] {
  return [
    ['Use', terms.use],
    ['Territory', terms.territory],
    ['Duration', duration(terms.durationDays)],
    ['Credit', terms.creditLine],
    ['Instructions', terms.instructions, 'caution'],
    ['Usage terms', terms.usageTerms, 'caution'],
  ];
}
