import { pastTerms } from '../../chaincode/admin/tables';
import { hashTerms, INITIAL_SETTINGS, offerOf, termsFor } from '../../protocol/trade';
import { codeOf, orderFor, type TestMarket } from './market';

const DAY_MS = 86_400_000;

export function termsTests(getMarket: () => TestMarket): void {
  test('new terms bind later orders only, and their duration dates the licence', async () => {
    const market = getMarket();
    const { customer, asset } = await market.shop(40);
    const { receipt: earlier } = await market.act(
      customer,
      'order.place',
      orderFor(asset, 'editorial'),
    );
    const changes = { editorial: { durationDays: 1 }, commercial: { durationDays: 30 } };
    const requests = [customer, market.admin, market.admin].map((by) =>
      market.sign(by, 'terms.set', changes),
    );
    expect(await market.settle('admin', requests)).toMatchObject([
      { refusal: { code: 'role_forbidden' } },
      { value: { created: true, termsVersion: 2 } },
      { value: { created: false, termsVersion: 2 } },
    ]);
    expect(await market.reader.get(pastTerms.at(1))).toEqual(INITIAL_SETTINGS.terms);
    expect(await market.reader.query('trades', 'Receipt', { id: earlier.id })).toEqual(earlier);

    const stale = orderFor(asset, 'commercial');
    expect(codeOf(await market.attempt(customer, 'order.place', stale))).toBe('terms_changed');
    const settings = await market.reader.query('admin', 'Settings', {});
    const termsHash = hashTerms(termsFor(settings, offerOf(asset), 'commercial'));
    const { receipt } = await market.act(customer, 'order.place', {
      ...stale,
      termsVersion: 2,
      termsHash,
    });
    expect(receipt.terms).toMatchObject({
      ...INITIAL_SETTINGS.terms.commercial,
      version: 2,
      durationDays: 30,
    });
    expect(Date.parse(receipt.expiresAt!) - Date.parse(receipt.issuedAt)).toBe(30 * DAY_MS);
  });
}
