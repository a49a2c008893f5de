import { mintId } from '../../protocol/accounting';
import { type Action, ACTIONS, type InputOf, type Results } from '../../protocol/actions';
import { generateKey } from '../../protocol/signing';
import {
  orderFor,
  publication,
  type Signer,
  type TestMarket,
  valueOf,
} from '../conformance/market';

export interface Where {
  block: number;
  transaction: string;
}

/** A short history with a fee, a revoked key, a reversal, a refund, a debt and payouts. */
export async function playHistory(market: TestMarket) {
  async function act<A extends Action>(by: Signer, action: A, input: InputOf<A>) {
    const request = market.sign(by, action, input);
    const { block, transaction, answers } = await market.submit(ACTIONS[action].channel, [request]);
    return { request, at: { block, transaction }, value: valueOf<Results[A]>(answers[0]) };
  }
  const { admin } = market;
  const [pia, cal, eve, sam] = await market.register(
    'photographer',
    'customer',
    'customer',
    'photographer',
  );
  await act(admin, 'fee.set', { feeBasisPoints: 1000 });
  await act(admin, 'coins.mint', { account: cal.name, amount: 500, reference: 'bank 1' });
  const { block, transaction } = await market.submit('trades', [
    { step: 'mints.credit', through: 1 },
  ]);
  await market.fund(eve, 7);
  await act(admin, 'mint.reverse', { mint: mintId(2), reason: 'Mistyped' });

  const published = await act(pia, 'asset.publish', publication({ caption: 'In Rome' }));
  const asset = (await market.reader.query('photos', 'Asset', { id: published.value.asset }))!;
  const desk = await market.addKey(cal, ['buy']);
  const sale = await act(desk, 'order.place', orderFor(asset, 'commercial'));
  await act(cal, 'key.revoke', { key: desk.key.id });
  const changes = { caption: 'In Milan' };
  const correction = await act(pia, 'asset.correct', {
    asset: asset.id,
    changes,
    file: null,
    reason: 'Wrong city',
  });

  const [staged] = await market.publish(sam, publication());
  const refunded = await act(cal, 'order.place', orderFor(staged, 'exclusive'));
  const cashed = await act(sam, 'payout.request', { amount: 60 });
  await act(admin, 'payout.settle', { payout: cashed.value.id, status: 'paid', reference: null });
  await act(sam, 'asset.kill', { asset: staged.id, reason: 'Staged' });
  const refund = { step: 'kills.refund', through: 1 };
  await market.apply('trades', [refund]);
  await market.apply('trades', [refund]);
  const pending = await act(pia, 'payout.request', { amount: 5 });
  await act(admin, 'coins.mint', { account: eve.name, amount: 9, reference: 'not yet credited' });

  const credit: Where = { block, transaction };
  const stranger = { name: cal.name, key: generateKey() };
  const people = { pia, cal, eve, sam, desk, stranger };
  return {
    market,
    ...people,
    asset,
    staged,
    credit,
    published,
    correction,
    sale,
    refunded,
    pending,
  };
}

export type History = Awaited<ReturnType<typeof playHistory>>;

export const COINS = {
  credited: 507,
  reversed: 7,
  paidOut: 60,
  balances: 435,
  onHold: 5,
  uncredited: 9,
  owed: 60,
};

/** The same request under a signature that is well formed and wrong. */
export function withForgedSignature(request: string): string {
  const at = request.lastIndexOf('.') + 5;
  return request.slice(0, at) + (request[at] === 'A' ? 'B' : 'A') + request.slice(at + 1);
}
