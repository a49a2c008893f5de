import type { Results } from '../../protocol/actions';
import { LIMITS } from '../../protocol/limits';
import { codeOf, type Signer, type TestMarket, unique, valueOf } from './market';

export function mintTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  let cal: Signer;
  beforeEach(async () => {
    market = getMarket();
    [cal] = await market.register('customer');
  });

  const orderOf = (amount: number, reference = unique('bank'), account = cal.name) => ({
    account,
    amount,
    reference,
  });
  const mint = async (amount: number) =>
    (await market.act(market.admin, 'coins.mint', orderOf(amount))).mint;
  const credit = (through: number) => ({ step: 'mints.credit', through });

  test('a mint is spendable only once relayed, and is credited once however often that is', async () => {
    const { number } = await mint(70);
    expect(await market.balances(cal)).toEqual([0]);
    const done = { ok: true, value: { credited: number } };
    expect(await market.settle('trades', [credit(number), credit(number)])).toEqual([done, done]);
    expect(await market.apply('trades', [credit(number), credit(1)])).toEqual([done, done]);
    expect(await market.balances(cal)).toEqual([70]);
  });

  test('a relay credits the mints left before it, and none after', async () => {
    const [first, second, third] = [await mint(1), await mint(20), await mint(300)];
    expect([second.number, third.number]).toEqual([first.number + 1, first.number + 2]);
    await market.relay(second.number);
    expect(await market.balances(cal)).toEqual([21]);
    await market.relay(third.number);
    expect(await market.balances(cal)).toEqual([321]);

    const page = await market.reader.query('admin', 'Mints', { after: first.number - 1, limit: 2 });
    expect(page).toEqual({ items: [first, second], cursor: second.number, more: true });
  });

  test('a long backlog is credited in steps', async () => {
    const requests = Array.from({ length: 150 }, () =>
      market.sign(market.admin, 'coins.mint', orderOf(2)),
    );
    const outcomes = await market.settle('admin', requests);
    const last = valueOf<Results['coins.mint']>(outcomes[149]).mint.number;
    const [step] = await market.settle('trades', [credit(last)]);
    expect(valueOf<{ credited: number }>(step).credited).toBeLessThan(last);
    await market.relay(last);
    expect(await market.balances(cal)).toEqual([300]);
  });

  test('a relay of a mint that does not exist is behind, and skips nothing', async () => {
    const { number } = await mint(5);
    await market.relay(number);
    expect(await market.apply('trades', [credit(number + 1)])).toEqual(['behind']);
    await market.fund(cal, 7);
    expect(await market.balances(cal)).toEqual([12]);
  });

  test("a bank transaction's reference mints once", async () => {
    const reference = unique('bank ref');
    const attempt = (order: ReturnType<typeof orderOf>) =>
      market.attempt(market.admin, 'coins.mint', order);
    const { mint: first } = await market.act(market.admin, 'coins.mint', orderOf(40, reference));
    const retyped = ` ${reference.toUpperCase().replace(' ', '  ')}`;
    expect(await attempt(orderOf(40, retyped))).toEqual({
      ok: true,
      value: { created: false, mint: first },
    });
    expect(codeOf(await attempt(orderOf(41, reference)))).toBe('reference_used');
    expect(codeOf(await attempt(orderOf(40, reference, market.admin.name)))).toBe('reference_used');
    await market.fund(cal, 1);
    expect(await market.balances(cal)).toEqual([41]);
  });

  test('a mint needs an account and a whole amount within the limit', async () => {
    const orders = [
      orderOf(1, unique('bank'), unique('nobody')),
      ...[0, -5, 1.5, LIMITS.mint + 1, LIMITS.mint].map((amount) => orderOf(amount)),
    ];
    const outcomes = await market.settle(
      'admin',
      orders.map((order) => market.sign(market.admin, 'coins.mint', order)),
    );
    expect(outcomes.map(codeOf)).toEqual([
      'unknown_account',
      ...Array(4).fill('invalid_input'),
      'ok',
    ]);
    await market.relay(valueOf<Results['coins.mint']>(outcomes[5]).mint.number);
    expect(await market.balances(cal)).toEqual([LIMITS.mint]);
  });
}
