import { rmSync } from 'node:fs';
import { filesIn } from '../http/fixture';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { success } from '../support/http';
import { confirm, press, rowWith } from './dialogs';

describeBrowser('refunds that are owed, and fees', () => {
  const site = useSite();

  async function sale(feeBasisPoints: number, editorial: number) {
    const { market } = site;
    await success(
      market.call('PATCH', '/v1/settings', { ...market.admin, json: { feeBasisPoints } }),
    );
    const [pia, cal] = [
      await market.register('photographer'),
      await market.customerWith(editorial),
    ];
    const asset = await market.publish(pia, { editorial });
    await success(market.order(cal, asset));
    return { pia, cal, asset };
  }

  test('the buyer sees what she is owed, and an admin pays it and takes out the rest', async () => {
    const { market } = site;
    const { pia, cal, asset } = await sale(1000, 100);
    const { id } = await success(market.post(pia, '/v1/payouts', { amount: 90 }, 'all'));
    await success(market.post(market.admin, `/v1/payouts/${id}/settle`, { status: 'paid' }));
    await success(market.post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));

    const buyer = await site.open(cal, '/licences');
    const progress = '10 coins paid back, 90 still owed';
    await rowWith(buyer, progress).waitFor();
    await buyer.getByRole('alert').getByText(progress).waitFor();
    expect(await buyer.locator('body').innerText()).not.toMatch(/refunded/i);
    await expectSound(buyer, 'licence-owed');
    await buyer.getByRole('link', { name: 'Wallet' }).click();
    await buyer.getByText('Refunds still to come').waitFor();

    await sale(10_000, 150);
    const admin = await site.open(market.admin, '/admin/payouts');
    await rowWith(admin, pia.account).filter({ hasText: cal.account }).waitFor();
    await expectSound(admin, 'debts');
    await press(admin, 'Pay from fees');
    await confirm(admin, 'Pay debt');
    await rowWith(admin, pia.account).filter({ hasText: 'platform' }).waitFor();
    await buyer.getByRole('link', { name: 'Licences', exact: true }).click();
    await rowWith(buyer, 'Refunded').waitFor();

    await press(admin, 'Pay out fees');
    await admin.getByText('The market holds 60 coins in fees.').waitFor();
    await admin.getByLabel('Coins', { exact: true }).fill('60');
    await expectSound(admin, 'fee-payout');
    await confirm(admin, 'Ask for payout');
    await press(admin, 'Mark paid');
    await confirm(admin, 'Mark paid');
    const fees = await market.read(market.admin, '/v1/wallet?account=platform');
    expect(fees).toMatchObject({ balance: 0, onHold: 0, owed: 90 });
  });

  test('a holder is told why a lost original does not download', async () => {
    const { cal, asset } = await sale(0, 10);
    rmSync(filesIn(site.dataDir).find((path) => path.endsWith(asset.sha256))!);
    const page = await site.open(cal, '/licences');
    await page.getByRole('link', { name: 'Download' }).click();
    await page.getByRole('alert').getByText('The market has lost this original').waitFor();
    await expectSound(page, 'lost-original');
  });

  test("a suspended photographer's picture says why it is not on sale", async () => {
    const { market } = site;
    const { pia, cal, asset } = await sale(0, 10);
    const json = { status: 'suspended' };
    await success(market.call('PATCH', `/v1/accounts/${pia.account}`, { ...market.admin, json }));
    const page = await site.open(cal, `/assets/${asset.id}`);
    await page.getByText(`${pia.account} is suspended`).waitFor();
    await expectSound(page, 'paused');
    expect(await page.getByRole('button', { name: /^Buy/ }).count()).toBe(0);
  });
});
