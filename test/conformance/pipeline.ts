import { shortId } from '../../protocol/hashing';
import { generateKey } from '../../protocol/signing';
import { codeOf, fromNow, orderFor, publication, type TestMarket, unique } from './market';

export function pipelineTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  /** A funded customer, and her order under an id of its own. */
  async function readyToOrder(coins = 50) {
    const shop = await market.shop(coins);
    const [id, order] = [unique('order'), orderFor(shop.asset, 'editorial')];
    return {
      ...shop,
      id,
      order,
      send: async (by = shop.customer, envelope = {}) =>
        (
          await market.apply('trades', [market.sign(by, 'order.place', order, { id, ...envelope })])
        )[0],
      recorded: () => market.reader.outcome('trades', { account: shop.customer.name, id }),
    };
  }

  test('that is forged or altered is refused, and does not use up its id', async () => {
    const { customer, asset, id, order, send, recorded } = await readyToOrder();
    const forger = { name: customer.name, key: { ...generateKey(), id: customer.key.id } };
    expect(codeOf(await send(forger))).toBe('bad_signature');

    const signature = market.sign(customer, 'order.place', order, { id }).split('.')[2];
    const dearer = market.sign(customer, 'order.place', orderFor(asset, 'commercial'), { id });
    const altered = dearer.replace(/[^.]+$/, signature);
    expect((await market.apply('trades', [altered])).map(codeOf)).toEqual(['bad_signature']);

    expect(await recorded()).toBeUndefined();
    expect(await market.balances(customer)).toEqual([50]);
    expect(codeOf(await send())).toBe('ok');
  });

  test('for another network is refused, and does not use up its id', async () => {
    const { customer, send } = await readyToOrder();
    const network = shortId('network', 'another');
    expect(codeOf(await send(customer, { network }))).toBe('wrong_network');
    expect(codeOf(await send())).toBe('ok');
  });

  test('that has expired is refused for good', async () => {
    const { customer, send } = await readyToOrder();
    const first = await send(customer, { expiresAt: fromNow(-60_000) });
    expect(codeOf(first)).toBe('request_expired');
    expect(await send()).toEqual(first);
    expect(await market.balances(customer)).toEqual([50]);
  });

  test('that would stay good for more than a day is refused', async () => {
    const { customer, send } = await readyToOrder();
    const answer = await send(customer, { expiresAt: fromNow(25 * 60 * 60_000) });
    expect(codeOf(answer)).toBe('invalid_input');
    expect(await market.balances(customer)).toEqual([50]);
  });

  test('takes effect once, and keeps its answer even when the repeat has expired', async () => {
    const { customer, seller, send, recorded } = await readyToOrder();
    const first = await send();
    expect(first).toMatchObject({ ok: true, value: { created: true } });
    expect(await send()).toEqual(first);
    expect(await send(customer, { expiresAt: fromNow(-60_000) })).toEqual(first);
    expect(await recorded()).toMatchObject({
      action: 'order.place',
      key: customer.key.id,
      at: first.value.receipt.issuedAt,
      outcome: { ok: true, value: { created: true, receipt: first.value.receipt.id } },
    });
    expect(await market.balances(customer, seller)).toEqual([40, 10]);
  });

  test('that was refused stays refused when its cause has gone', async () => {
    const { customer, send } = await readyToOrder(9);
    const first = await send();
    expect(codeOf(first)).toBe('insufficient_coins');
    await market.fund(customer, 1);
    expect(await send()).toEqual(first);
    expect(codeOf(await send(customer, { id: unique('order') }))).toBe('ok');
  });

  test('cannot reuse an id for something else, though another account can', async () => {
    const { customer, asset, id, send } = await readyToOrder();
    const first = await send();
    const changed = await market.attempt(customer, 'order.place', orderFor(asset, 'commercial'), {
      id,
    });
    expect(codeOf(changed)).toBe('idempotency_conflict');
    expect(await send()).toEqual(first);
    expect(await market.balances(customer)).toEqual([40]);

    const [other] = await market.register('customer');
    expect(codeOf(await send(other))).toBe('insufficient_coins');
  });

  test("by a revoked key is refused without using up the account's id", async () => {
    const { customer, id, send, recorded } = await readyToOrder();
    const desk = await market.addKey(customer, ['buy']);
    await market.act(customer, 'key.revoke', { key: desk.key.id });

    expect(codeOf(await send(desk))).toBe('key_revoked');
    expect(await recorded()).toBeUndefined();
    const denial = await market.reader.outcome('trades', {
      account: customer.name,
      id,
      key: desk.key.id,
    });
    expect(codeOf(denial!.outcome)).toBe('key_revoked');
    expect(codeOf(await send())).toBe('ok');
  });

  test('keeps its answer after its key is revoked', async () => {
    const { customer, send } = await readyToOrder();
    const desk = await market.addKey(customer, ['buy']);
    const first = await send(desk);
    await market.act(customer, 'key.revoke', { key: desk.key.id });
    expect(codeOf(first)).toBe('ok');
    expect(await send(desk)).toEqual(first);
  });

  test('needs a key with its scope', async () => {
    const { customer, send } = await readyToOrder();
    const reader = await market.addKey(customer, ['read', 'download']);
    expect(codeOf(await send(reader))).toBe('scope_missing');
    expect(await market.balances(customer)).toEqual([50]);
  });

  test('needs an account with its role', async () => {
    const { customer, seller, order } = await readyToOrder();
    const mint = { account: customer.name, amount: 1, reference: unique('bank') };
    const answers = [
      await market.attempt(customer, 'asset.publish', publication()),
      await market.attempt(customer, 'coins.mint', mint),
      await market.attempt(seller, 'fee.set', { feeBasisPoints: 1 }),
      await market.attempt(seller, 'topic.add', { name: unique('topic') }),
      await market.attempt(market.admin, 'order.place', order),
    ];
    expect(answers.map(codeOf)).toEqual(Array(5).fill('role_forbidden'));
  });

  test('by a key that the peer does not have is behind, and goes through once it has', async () => {
    const { customer, send } = await readyToOrder();
    const desk = { name: customer.name, key: generateKey() };
    expect(await send(desk)).toBe('behind');
    const { publicKey } = desk.key;
    await market.act(customer, 'key.add', {
      publicKey,
      label: 'desk',
      scopes: ['buy'],
      expiresAt: null,
    });
    expect(codeOf(await send(desk))).toBe('ok');
  });

  test('for an asset, version or terms that the peer does not have is behind', async () => {
    const { customer, id, order, recorded } = await readyToOrder();
    const early = [{ asset: shortId('asset', 'unseen') }, { version: 2 }, { termsVersion: 2 }];
    const requests = early.map((change) =>
      market.sign(customer, 'order.place', { ...order, ...change }, { id }),
    );
    expect(await market.apply('trades', requests)).toEqual(['behind', 'behind', 'behind']);
    expect(await recorded()).toBeUndefined();
  });

  test('that is only evaluated changes nothing', async () => {
    const { customer, id, order, recorded } = await readyToOrder();
    const batch = JSON.stringify([market.sign(customer, 'order.place', order, { id })]);
    const answers = JSON.parse(await market.ledger.evaluate('trades', 'Apply', [batch]));
    expect(answers.map(codeOf)).toEqual(['ok']);
    expect(await recorded()).toBeUndefined();
    expect(await market.balances(customer)).toEqual([50]);
  });
}
