import { orderIntent } from '../protocol/intents';
import { hashTerms, INITIAL_SETTINGS, offerOf } from '../protocol/trade';
import { assetOf, offersOf } from '../test/support/mock-gateway';
import { orderAsShown } from './order';

const asset = assetOf(Buffer.from('x'), { version: 3 });

test('an order is the one that a gateway would build from the same conditions', () => {
  const shown = offersOf(asset, 2);
  const { termsHash } = shown.offers[1];
  const asked = {
    asset: asset.id,
    version: 3,
    licence: 'exclusive',
    price: 900,
    termsHash,
  } as const;

  expect(orderAsShown(shown, 'exclusive', 'p1')).toEqual(
    orderIntent(
      { ...asked, reference: 'p1', earlierLicences: 2 },
      offerOf(asset),
      INITIAL_SETTINGS,
    ),
  );
});

test('the terms signed are those displayed, whatever hash came with them', () => {
  const shown = offersOf(asset, 2);
  shown.offers[0].termsHash = '0'.repeat(64);
  expect(orderAsShown(shown, 'editorial', undefined).input).toMatchObject({
    termsHash: hashTerms(shown.offers[0].terms),
    earlierLicences: null,
  });
});

test('an asset that has been sold is not offered, though it still has prices', () => {
  expect(() =>
    orderAsShown(offersOf({ ...asset, status: 'sold' }), 'exclusive', undefined),
  ).toThrow(expect.objectContaining({ code: 'asset_sold' }));
});

test.each([
  ['available', 'licence_not_offered'],
  ['sold', 'asset_sold'],
  ['withdrawn', 'asset_withdrawn'],
  ['killed', 'asset_killed'],
] as const)('a licence missing from an asset that is %s is %s', (status, code) => {
  expect(() => orderAsShown(offersOf({ ...asset, status }), 'commercial', undefined)).toThrow(
    expect.objectContaining({ code }),
  );
});
