import type { Mint } from '../../protocol/trade';
import { auditedBalances } from './books';
import { codeOf, type Signer, type TestMarket, unique } from './market';

export function reversalTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  let cal: Signer;
  let reference: string;
  beforeEach(async () => {
    market = getMarket();
    [cal] = await market.register('customer');
    reference = unique('bank');
  });

  const attemptMint = (amount: number) =>
    market.attempt(market.admin, 'coins.mint', { account: cal.name, amount, reference });
  async function mint(amount: number): Promise<Mint> {
    const made = await market.act(market.admin, 'coins.mint', {
      account: cal.name,
      amount,
      reference,
    });
    await market.relay(made.mint.number);
    return made.mint;
  }
  const reverse = ({ id }: Mint, by = market.admin) =>
    market.sign(by, 'mint.reverse', { mint: id, reason: 'Mistyped' });
  const free = ({ number }: Mint) =>
    market.settle('admin', [{ step: 'reference.free', mint: number }]);

  test('takes the coins back once, and lets the reference mint again, once', async () => {
    const wrong = await mint(500);
    expect(await market.settle('trades', [reverse(wrong, cal), reverse(wrong)])).toMatchObject([
      { refusal: { code: 'role_forbidden' } },
      { value: { created: true, reversal: { mint: wrong.id, amount: 500, reversedBy: 'admin' } } },
    ]);
    await free(wrong);
    await mint(600);

    // Repeating either half must leave the mint that took its place alone.
    expect(await market.settle('trades', [reverse(wrong)])).toMatchObject([
      { value: { created: false } },
    ]);
    await free(wrong);
    expect(codeOf(await attemptMint(700))).toBe('reference_used');
    expect(await auditedBalances(market, cal)).toEqual([600]);
  });

  test('is refused whole when some of the coins are gone', async () => {
    const made = await mint(50);
    const payout = market.sign(cal, 'payout.request', { amount: 1 });
    const [, refused] = await market.settle('trades', [payout, reverse(made)]);
    expect(refused).toMatchObject({ refusal: { code: 'coins_spent', data: { missing: 1 } } });
    expect(await auditedBalances(market, cal)).toEqual([49]);
  });

  test('a reference freed without a reversal credits nothing', async () => {
    await free(await mint(50));
    const second = await mint(50);
    expect(await market.settle('trades', [reverse(second)])).toMatchObject([
      { value: { created: false, reversal: { reason: expect.stringMatching(/^Never credited/) } } },
    ]);
    expect(await auditedBalances(market, cal)).toEqual([50]);
  });
}
