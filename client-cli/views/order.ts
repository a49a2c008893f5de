import type { Offers } from '../../protocol/http/replies';
import { plural } from '../../protocol/text';
import type { Receipt } from '../../protocol/trade';
import type { LicenceOffer } from '../library/order';
import { fields } from '../terminal/layout';
import { type Line, lineWidth } from '../terminal/output';
import { embargoField, headline } from './asset';
import { coins, time } from './units';

/** All that a customer agrees to. It goes to stderr, with the question. */
export function offerDetails({ asset, earlierLicences }: Offers, offer: LicenceOffer): Line[] {
  const { licence, price, terms } = offer;
  const earlier =
    earlierLicences === 0 ? 'none' : `${plural(earlierLicences, 'licence')}, which will stay valid`;
  return fields(
    [
      ['Asset', headline(asset), 'strong'],
      ['', `${asset.id}, version ${asset.version}, by ${asset.photographer}`],
      ['Licence', licence],
      ['Use', terms.use],
      ['Territory', terms.territory],
      ['Duration', terms.durationDays === null ? 'Unlimited' : plural(terms.durationDays, 'day')],
      ['Credit', terms.creditLine],
      ['Instructions', terms.instructions, 'caution'],
      ['Usage terms', terms.usageTerms, 'caution'],
      embargoField(terms.embargo),
      ['Sold before', licence === 'exclusive' ? earlier : null, 'caution'],
      ['Price', coins(price), 'strong'],
    ],
    lineWidth(process.stderr),
  );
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
