import { type Market, success } from '../../support/http';
import { type Part, send } from './part';

const review = ({ call, admin }: Market, csv: string, answers = '') =>
  success(call('POST', `/v1/bank-files${answers}`, { ...admin, body: csv }));

async function openRun(market: Market) {
  const { transfers, basedOn } = await market.read(market.admin, '/v1/payout-runs/current');
  const payouts = transfers.map(({ payout }) => payout.id);
  return send(market, market.admin, 'POST', 'payout-runs', { payouts, basedOn });
}

const settle = (market: Market, run: string) =>
  send(market, market.admin, 'POST', `payout-runs/${run}/settle`, { status: 'paid' });

/** Bank details, an imported payment with its file's layout, a paid run and an open one. */
export const bank: Part = {
  async fill({ market }, watch) {
    const { admin } = market;
    const ben = await market.register('photographer', 'ben');
    const setBank = (who, holder: string, iban: string) =>
      send(market, who, 'PUT', 'bank-details', { holder, iban });
    await setBank(admin, 'Picture Market Ltd', 'DE89370400440532013000');
    await setBank(ben, 'Ben Müller', 'NL91ABNA0417164300');

    const { paymentCode } = await market.read(ben, '/v1/wallet');
    const today = new Date().toISOString().slice(0, 10);
    const csv = `Date;Amount;D/K;Text\n${today};30,00;K;${paymentCode}\n${today};5,00;D;Rent\n`;
    const { payments } = await review(market, csv, '?moneyIn=D/K=K');
    const [{ account, amount, reference, payment }] = payments;
    await send(market, admin, 'POST', 'mints', { account, amount, reference, payment });

    await send(market, ben, 'POST', 'payouts', { amount: 20 });
    await settle(market, (await openRun(market)).id);
    await send(market, ben, 'POST', 'payouts', { amount: 30 });
    const run = (await openRun(market)).id;
    await setBank(ben, 'Ben Müller', 'FR1420041010050500013M02606');
    await send(market, admin, 'POST', 'payouts', { amount: 1, account: 'platform' });

    watch(ben, 'wallet', 'bank-details', 'payouts', 'statement');
    watch(admin, 'mints', 'payouts', 'payout-runs/current', `payout-runs/${run}/file`);
    watch(admin, 'report?from=2000-01-01&to=2200-01-01');
    return { ben: ben.token, csv, run };
  },

  async use({ market }, { ben: token, csv, run }) {
    expect(await review(market, csv)).toMatchObject({
      remembered: true,
      payments: [{ account: 'ben', status: 'already_minted' }],
    });
    await settle(market, run);
    await send(market, { token }, 'POST', 'payouts', { amount: 250 });
    expect((await market.read(market.admin, '/v1/payout-runs/current')).transfers).toMatchObject([
      { to: { iban: 'FR1420041010050500013M02606' }, changedAt: expect.any(String) },
    ]);
    await settle(market, (await openRun(market)).id);
    expect(await market.read({ token }, '/v1/wallet')).toMatchObject({ balance: 0, onHold: 0 });
  },
};
