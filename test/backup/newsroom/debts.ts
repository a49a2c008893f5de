import { success } from '../../support/http';
import { until } from '../../support/wait';
import { type Part, send } from './part';

/** A seller who cashed out before a kill. She owes one customer, and the fees for another. */
export const debts: Part = {
  async fill({ market }, watch) {
    const { admin } = market;
    const sam = await market.register('photographer', 'sam');
    const [owed, repaid] = [await market.customerWith(10), await market.customerWith(10)];
    const asset = await market.publish(sam, { editorial: 10 });
    await success(market.order(owed, asset));
    const receipt = await success(market.order(repaid, asset));
    const payout = await send(market, sam, 'POST', 'payouts', { amount: 18 });
    await send(market, admin, 'POST', `payouts/${payout.id}/settle`, { status: 'paid' });
    await send(market, sam, 'POST', `assets/${asset.id}/kill`, { reason: 'Staged' });
    await send(market, admin, 'POST', `debts/${receipt.id}/pay`);

    for (const who of [sam, owed, repaid]) watch(who, 'wallet', 'licences', 'statement');
    watch(admin, 'debts');
    return { sam: sam.token, owed: owed.token };
  },

  async use({ market }, kept) {
    const [sam, owed] = [{ token: kept.sam }, { token: kept.owed }];
    expect(await market.read(owed, '/v1/wallet')).toMatchObject({ balance: 1, owed: 9 });
    await success(market.order(await market.customerWith(50), await market.publish(sam)));
    await until('her earnings have paid her debts', async () => {
      return (await market.read(market.admin, '/v1/debts')).items.length === 0;
    });
    expect([await market.balance(sam), await market.balance(owed)]).toEqual([45 - 18, 10]);
    expect((await market.read(owed, '/v1/licences')).items).toMatchObject([{ status: 'refunded' }]);
  },
};
