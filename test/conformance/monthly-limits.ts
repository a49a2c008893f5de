import { generateKey } from '../../protocol/signing';
import { codeOf, orderFor, publication, type Signer, type TestMarket } from './market';

export function monthlyLimitTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const grant = (by: Signer, monthlyLimit?: number) => {
    const key = generateKey();
    const input = { publicKey: key.publicKey, label: 'junior', expiresAt: null, monthlyLimit };
    const added = market.attempt(by, 'key.add', { ...input, scopes: ['all'] });
    return added.then((outcome) => ({ name: by.name, key, code: codeOf(outcome) }));
  };

  /** A rich customer, and orders at 10 coins for as many assets. */
  async function desk(count: number) {
    const { seller, customer } = await market.shop(1000);
    const assets = await market.publish(
      seller,
      ...Array.from({ length: count }, () => publication()),
    );
    const orders = assets.map((asset) => orderFor(asset, 'editorial'));
    const buy = async (by: Signer) =>
      codeOf(await market.attempt(by, 'order.place', orders.pop()!));
    return { customer, orders, buy };
  }

  test('it is shared with the keys that it grants, which may have a lower one', async () => {
    const { customer, buy } = await desk(8);
    const junior = await grant(customer, 30);
    const [intern, generous] = [await grant(junior, 10), await grant(junior, 900)];
    const helper = await grant(generous);
    const codes = [];
    for (const by of [intern, intern, helper, junior, junior, generous, helper, customer]) {
      codes.push(await buy(by));
    }
    const no = 'monthly_limit';
    expect(codes).toEqual(['ok', no, 'ok', 'ok', no, no, no, 'ok']);
    expect(await market.balances(customer)).toEqual([960]);
  });

  test('it holds within one transaction, and across several at once', async () => {
    const { customer, orders } = await desk(12);
    const junior = await grant(customer, 50);
    const signers = [junior, await grant(junior), await grant(junior)];
    const batches = signers.map((by, at) =>
      orders.slice(at * 4, at * 4 + 4).map((order) => market.sign(by, 'order.place', order)),
    );
    await Promise.allSettled(batches.map((batch) => market.apply('trades', batch)));
    const codes = (await market.settle('trades', batches.flat())).map(codeOf);
    expect(codes.toSorted()).toEqual([...Array(7).fill('monthly_limit'), ...Array(5).fill('ok')]);
    expect(await market.balances(customer)).toEqual([950]);
  });

  test('a key cannot get out from under it', async () => {
    const [owner] = await market.register('customer');
    const junior = await grant(owner, 0);
    const password = { publicKey: generateKey().publicKey };
    expect(codeOf(await market.attempt(junior, 'password.set', password))).toBe('scope_missing');
    const ousting = await market.attempt(junior, 'key.revoke', { key: owner.key.id });
    expect(codeOf(ousting)).toBe('scope_missing');
    let last = junior;
    for (let depth = 0; depth < 3; depth++) last = await grant(last, 5);
    expect([last.code, (await grant(last, 5)).code]).toEqual(['ok', 'limit_reached']);
    await market.act(junior, 'key.revoke', { key: last.key.id });
  });
}
