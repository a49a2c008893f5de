import type { Results } from '../../protocol/actions';
import { LIMITS } from '../../protocol/limits';
import { generateKey } from '../../protocol/signing';
import {
  codeOf,
  largestPublication,
  orderFor,
  publication,
  type TestMarket,
  unique,
  valueOf,
} from './market';

export function batchTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  test('carries on past whatever is malformed', async () => {
    const { customer, seller, asset } = await market.shop(50);
    const order = (changes = {}) =>
      market.sign(customer, 'order.place', orderFor(asset, 'editorial', changes));
    const malformed = [
      '',
      'not.a.jws',
      '\0😀',
      null,
      12,
      [],
      { step: 'coins.print' },
      { step: 'mints.credit', through: -1 },
      order().slice(0, -10),
      order({ price: 12.5 }),
      order({ price: -10 }),
      order({ discount: 100 }),
      market.sign({ ...customer, name: 'a|b\ud800' }, 'order.place', orderFor(asset, 'editorial')),
      market.sign(seller, 'asset.publish', publication()),
    ];
    const commercial = market.sign(customer, 'order.place', orderFor(asset, 'commercial'));
    const answers = await market.apply('trades', [order(), ...malformed, commercial]);
    expect(answers.map(codeOf)).toEqual(['ok', ...malformed.map(() => 'invalid_input'), 'ok']);
    expect(await market.balances(customer, seller)).toEqual([10, 40]);
  });

  test('finds the forged signatures in a batch large enough to be checked on other cores', async () => {
    const [pia, thief] = await market.register('photographer', 'customer');
    const ask = (by = pia) => market.sign(by, 'profile.set', { hash: null });
    const [, , strangeSignature] = ask(thief).split('.');
    const forged = new Map([
      [0, ask().replace(/[^.]+$/, strangeSignature)],
      [17, ask({ name: pia.name, key: { ...thief.key, id: pia.key.id } })],
      [39, ask().replace(/[^.]+$/, ask().split('.')[2])],
    ]);
    const items = Array.from({ length: 40 }, (_, index) => forged.get(index) ?? ask());
    expect((await market.apply('clients', items)).map(codeOf)).toEqual(
      items.map((_, index) => (forged.has(index) ? 'bad_signature' : 'ok')),
    );
  });

  test('lets later requests see earlier ones, their repeats included', async () => {
    const pia = { name: unique('pia'), key: generateKey() };
    const desk = { name: pia.name, key: generateKey() };
    const { publicKey } = desk.key;
    const addKey = market.sign(pia, 'key.add', {
      publicKey,
      label: 'desk',
      scopes: ['keys'],
      expiresAt: null,
    });
    const answers = await market.apply('clients', [
      market.registration(pia, 'photographer'),
      market.registration({ ...pia, key: generateKey() }, 'customer'),
      addKey,
      market.sign(desk, 'profile.set', { hash: null }),
      market.sign(pia, 'key.revoke', { key: desk.key.id }),
      market.sign(desk, 'profile.set', { hash: null }),
      addKey,
    ]);
    expect(answers.map(codeOf)).toEqual([
      'ok',
      'name_taken',
      'ok',
      'ok',
      'ok',
      'key_revoked',
      'ok',
    ]);
    expect(answers[6]).toEqual(answers[2]);
  });

  test('of the most orders buys exactly what the wallet covers', async () => {
    const [seller, customer] = await market.register('photographer', 'customer');
    const assets = await market.publish(
      seller,
      ...Array.from({ length: LIMITS.batchItems }, () => publication()),
    );
    await market.fund(customer, 1505);
    const orders = assets.map((asset) =>
      market.sign(customer, 'order.place', orderFor(asset, 'editorial')),
    );
    const answers = await market.apply('trades', orders);
    expect(answers.map(codeOf)).toEqual(
      orders.map((_, index) => (index < 150 ? 'ok' : 'insufficient_coins')),
    );
    expect(await market.balances(customer, seller)).toEqual([5, 1500]);
  });

  test('of orders for the largest assets defers the rest at its byte budget', async () => {
    const [seller, customer] = await market.register('photographer', 'customer');
    // Enough that their offers alone overflow one reply from `photos`. Each has terms of its own.
    const publications = Array.from({ length: 170 }, (_, index) => {
      const usageTerms = String.fromCodePoint(0x4e00 + index).repeat(LIMITS.usageTermsLength);
      return largestPublication({ usageTerms });
    });
    const assets = await market.publish(seller, ...publications);
    await market.fund(customer, 10 * assets.length);
    const orders = assets.map((asset) =>
      market.sign(customer, 'order.place', orderFor(asset, 'editorial'), { id: asset.id }),
    );

    const { answers, result } = await market.submit('trades', orders);
    const done = answers.indexOf('deferred');
    expect(done).toBeGreaterThan(0);
    expect(answers.map(codeOf)).toEqual(
      orders.map((_, index) => (index < done ? 'ok' : 'deferred')),
    );
    expect(Buffer.byteLength(result)).toBeLessThan(LIMITS.messageBytes);
    expect(await market.balances(seller)).toEqual([10 * done]);
    const firstDeferred = { account: customer.name, id: assets[done].id };
    expect(await market.reader.outcome('trades', firstDeferred)).toBeUndefined();

    const settled = await market.settle('trades', orders);
    expect(settled.slice(0, done)).toEqual(answers.slice(0, done));
    expect(settled.every((answer) => valueOf<Results['order.place']>(answer).created)).toBe(true);
    expect(await market.balances(customer, seller)).toEqual([0, 10 * assets.length]);

    const receipts = await market.reader.query('trades', 'Licences', {
      customer: customer.name,
      limit: 500,
    });
    expect(receipts.more).toBe(true);
    expect(Buffer.byteLength(JSON.stringify(receipts))).toBeLessThan(LIMITS.messageBytes);
  }, 180_000);

  test.each([
    ['not JSON', ['[']],
    ['not a list', ['{}']],
    ['too long a list', [JSON.stringify(Array(LIMITS.batchItems + 1).fill(''))]],
    ['too many bytes', [JSON.stringify(['x'.repeat(LIMITS.batchBytes)])]],
    ['missing', []],
    ['one of two arguments', ['[]', '[]']],
  ])('that is %s is rejected whole', async (_name, args) => {
    await expect(market.ledger.submit('trades', 'Apply', args)).rejects.toMatchObject({
      failure: 'rejected',
    });
  });

  test.each(['Missing', 'constructor', 'getName'])('cannot be sent to %s', async (name) => {
    await expect(market.ledger.evaluate('trades', name, ['[]'])).rejects.toMatchObject({
      failure: 'rejected',
      message: expect.stringContaining('does not exist'),
    });
  });
}
