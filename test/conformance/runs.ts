import { basisOf } from '../../chaincode/trades/runs';
import { payouts } from '../../chaincode/trades/tables';
import type { Payout } from '../../protocol/accounting';
import { sha256Hex } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import type { Mint } from '../../protocol/trade';
import { auditedBalances, kill, refundThrough } from './books';
import { codeOf, orderFor, type Signer, type TestMarket, valueOf } from './market';

export function runTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  const bankOf = ({ name }: Pick<Signer, 'name'>) => sha256Hex(`bank of ${name}`);
  const giveBank = (by: Signer, hash = bankOf(by)) => market.act(by, 'bank.set', { hash });
  beforeAll(async () => {
    market = getMarket();
    await giveBank(market.admin);
  });

  const opening = (...due: Payout[]) => {
    const transfers = due.map(({ id, account }) => ({
      payout: id,
      payee: bankOf({ name: account }),
    }));
    return {
      payouts: due.map(({ id }) => id),
      basedOn: basisOf({ payer: bankOf(market.admin), transfers }),
    };
  };
  const open = (...due: Payout[]) => market.act(market.admin, 'run.open', opening(...due));
  const settling = (run: string, status: 'paid' | 'failed', except: string[] = []) =>
    market.sign(market.admin, 'run.settle', { run, status, except, reference: null });
  const codes = async (...requests: string[]) =>
    (await market.settle('trades', requests)).map(codeOf);
  const now = ({ id }: Payout) => market.reader.get(payouts.at(id));

  async function asking(...amounts: number[]) {
    const [pia] = await market.register('photographer');
    await market.fund(pia, 100);
    await giveBank(pia);
    const asked = [];
    for (const amount of amounts) asked.push(await market.act(pia, 'payout.request', { amount }));
    return { pia, asked };
  }

  test('a run locks its payouts, ends once, and lets none be paid twice', async () => {
    const { pia, asked } = await asking(10, 20, 30);
    const [paid, returned, later] = asked;
    const run = await open(paid, returned);
    expect(run).toMatchObject({ status: 'open', payouts: 2, coins: 30 });
    expect(
      await codes(
        market.sign(pia, 'payout.cancel', { payout: paid.id }),
        market.sign(market.admin, 'payout.settle', {
          payout: paid.id,
          status: 'paid',
          reference: null,
        }),
        market.sign(market.admin, 'run.open', opening(later)),
        settling(run.id, 'paid', [later.id]),
        settling(run.id, 'paid', [returned.id]),
        settling(run.id, 'failed'),
        market.sign(market.admin, 'run.open', opening(paid)),
      ),
    ).toEqual([
      'payout_locked',
      'payout_locked',
      'payout_locked',
      'unknown_payout',
      'ok',
      'payout_settled',
      'version_changed',
    ]);
    expect(await now(paid)).toMatchObject({ status: 'paid', run: run.id });
    expect(await now(returned)).toEqual(returned);
    expect(await market.wallet(pia)).toMatchObject({ balance: 40, onHold: 50 });
  });

  test('of a run and a cancellation that race, one wins', async () => {
    const {
      pia,
      asked: [payout],
    } = await asking(10);
    const rivals = [
      market.sign(market.admin, 'run.open', opening(payout)),
      market.sign(pia, 'payout.cancel', { payout: payout.id }),
    ];
    await Promise.allSettled(rivals.map((request) => market.apply('trades', [request])));
    // One that conflicted is decided now, and the other gets its first answer again.
    const [opened, cancelled] = await market.settle('trades', rivals);
    expect([
      ['ok', 'payout_locked'],
      ['version_changed', 'ok'],
    ]).toContainEqual([codeOf(opened), codeOf(cancelled)]);
    const { run } = await now(payout);
    if (run) await codes(settling(run, 'failed'));
  });

  test('bank details that changed after the admin saw them open no run', async () => {
    const { pia, asked } = await asking(10);
    await giveBank(pia, sha256Hex('another'));
    expect(await codes(market.sign(market.admin, 'run.open', opening(...asked)))).toEqual([
      'version_changed',
    ]);
  });

  test.each([
    ['paid', 0, 100],
    ['failed', 100, 0],
  ] as const)(
    'a refund leaves a locked payout alone, and the run is then %s',
    async (status, refunded, owes) => {
      const { seller, customer, asset } = await market.shop(100);
      await market.act(customer, 'order.place', orderFor(asset, 'exclusive'));
      await giveBank(seller);
      const run = await open(await market.act(seller, 'payout.request', { amount: 100 }));
      await refundThrough(market, await kill(market, seller, asset));
      expect(await market.wallet(seller)).toMatchObject({ onHold: 100, owes: 100 });
      expect(await codes(settling(run.id, status))).toEqual(['ok']);
      expect(await market.wallet(seller)).toMatchObject({ onHold: 0, owes });
      expect(await auditedBalances(market, seller, customer)).toEqual([0, refunded]);
    },
  );

  test('the largest run fits in one transaction', async () => {
    const sellers = await market.register(...Array(25).fill('photographer'));
    await market.settle(
      'clients',
      sellers.map((by) => market.sign(by, 'bank.set', { hash: bankOf(by) })),
    );
    const orders = sellers.map(({ name }) =>
      market.sign(market.admin, 'coins.mint', { account: name, amount: 20, reference: name }),
    );
    const last = (await market.settle('admin', orders)).at(-1)!;
    await market.relay(valueOf<{ mint: Mint }>(last).mint.number);
    const due: Payout[] = [];
    for (let at = 0; at < sellers.length; at += 5) {
      const requests = sellers
        .slice(at, at + 5)
        .flatMap((by) =>
          Array.from({ length: 20 }, () => market.sign(by, 'payout.request', { amount: 1 })),
        );
      due.push(
        ...(await market.settle('trades', requests)).map((answer) => valueOf<Payout>(answer)),
      );
    }
    expect(due).toHaveLength(LIMITS.payoutsPerRun);
    expect(await codes(settling((await open(...due)).id, 'paid'))).toEqual(['ok']);
    expect(await market.wallet(sellers[24])).toMatchObject({ balance: 0, onHold: 0 });
  });
}
