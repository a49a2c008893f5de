import { join } from 'node:path';
import { IBANS } from '../support/bank-desk';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { success } from '../support/http';
import { confirm, HOSTILE, press, rowWith } from './dialogs';

describeBrowser("the month's money", () => {
  const site = useSite();

  test('goes in from a statement, and out in a run', async () => {
    const { market } = site;
    const [pia, cal] = [await market.register('photographer'), await market.register('customer')];
    const admin = await site.open(market.admin, '/admin/settings');
    await press(admin, 'Set currency');
    await admin.getByLabel('Currency', { exact: true }).fill('eur');
    await admin.getByLabel('Value of one coin').fill('0,10');
    await confirm(admin, 'Save currency');
    async function giveBank(page: typeof admin, holder: string, iban: string) {
      await press(page, 'Add details');
      await page.getByLabel('Holder').fill(holder);
      await page.getByLabel('IBAN').fill(iban);
      await confirm(page, 'Save details');
      await page.getByText(holder).waitFor();
    }
    await giveBank(admin, 'Picture Market Ltd', IBANS[0]);

    const buyer = await site.open(cal, '/wallet');
    await buyer.getByText('DE89 3704 0044 0532 0130 00').waitFor();
    const code = await buyer.getByText(/^RF\d\d /).innerText();
    await expectSound(buyer, 'how-to-buy');

    const rows = [
      'Boekdatum;Omschrijving;Bedrag;D/K',
      `15.12.2026;Cal Ltd ${code};50,00;K`,
      `15.12.2026;${code};9,00;D`,
      `16.12.2026;${HOSTILE} ${code};1,25;K`,
    ];
    await admin.getByRole('link', { name: 'Mints' }).click();
    await admin.getByRole('button', { name: 'Choose a statement' }).waitFor();
    const choose = () =>
      admin.locator('input[type=file]').setInputFiles({
        name: 'bank.csv',
        mimeType: 'text/csv',
        buffer: Buffer.from(rows.join('\n')),
      });
    await choose();
    await admin.getByLabel('"K"').check();
    await expectSound(admin, 'bank-question');
    await admin.getByRole('button', { name: 'Remember and go on' }).click();
    await rowWith(admin, HOSTILE).filter({ hasText: 'Not in whole coins' }).waitFor();
    await expectSound(admin, 'bank-review');
    await press(admin, 'Assign');
    await confirm(admin, 'Assign payment');
    await admin.getByRole('button', { name: 'Mint 512 coins from 2 payments' }).click();
    await admin.getByText('Minted 512 coins').waitFor();
    await choose();
    await rowWith(admin, HOSTILE).filter({ hasText: 'Already minted' }).waitFor();
    expect(await market.balance(cal)).toBe(512);

    const asset = await market.publish(pia, { title: 'Late goal', editorial: 200 });
    await buyer.goto(`${market.url}/assets/${asset.id}`);
    await buyer.getByText('€20.00').waitFor();
    await success(market.order(cal, asset));
    await success(
      market.call('PUT', '/v1/me/profile', {
        token: cal.token,
        json: { displayName: 'Daily News AS' },
      }),
    );
    await buyer.goto(`${market.url}/statement`);
    await rowWith(buyer, 'Late goal').filter({ hasText: '-€20.00' }).waitFor();
    await expectSound(buyer, 'statement');
    await buyer.emulateMedia({ media: 'print' });
    const printed = await buyer.locator('body').innerText();
    expect(printed).toMatch(
      /Picture Market Ltd[^]*Daily News AS[^]*Opening balance[^]*Closing balance\s+€31.20/,
    );
    expect(printed).not.toMatch(/Wallet|Print/);
    if (process.env.SCREENSHOTS)
      await buyer.screenshot({ path: join(process.env.SCREENSHOTS, 'statement-printed.png') });

    await success(market.post(pia, '/v1/payouts', { amount: 150 }, 'first'));
    const seller = await site.open(pia, '/payouts');
    await giveBank(seller, 'Pia Berg', IBANS[1]);
    await admin.getByRole('link', { name: /^Payouts/ }).click();
    await press(admin, 'Start run');
    await confirm(admin, 'Lock payouts');
    const download = admin.waitForEvent('download');
    await admin.getByRole('link', { name: 'SEPA file' }).click();
    expect((await download).suggestedFilename()).toMatch(/^payouts-\w+\.xml$/);
    await expectSound(admin, 'payout-run');
    await seller.reload();
    await rowWith(seller, 'On its way').waitFor();
    await expectSound(seller, 'payout-details');
    await press(admin, 'Run paid');
    await confirm(admin, 'Mark run paid');
    await admin.getByRole('link', { name: 'Report' }).click();
    await rowWith(admin, 'Money out').filter({ hasText: '€15.00' }).waitFor();
    await expectSound(admin, 'report');
  });
});

describeBrowser('a market that sets its currency late', () => {
  const site = useSite();

  test('says in money what is paid out and minted by hand', async () => {
    const { market } = site;
    const cal = await market.customerWith(1000);
    await success(market.post(cal, '/v1/payouts', { amount: 310 }, 'before'));
    const json = { coin: { currency: 'EUR', value: '0.10' } };
    await success(market.call('PATCH', '/v1/settings', { ...market.admin, json }));
    await success(market.post(cal, '/v1/payouts', { amount: 500 }, 'after'));

    const admin = await site.open(market.admin, '/admin/payouts');
    for (const [coins, sum] of [
      ['310', '€310.00'],
      ['500', '€50.00'],
    ] as const) {
      await admin
        .getByRole('row')
        .filter({ has: admin.getByRole('cell', { name: coins, exact: true }) })
        .getByRole('button', { name: 'Mark paid' })
        .click();
      await admin.getByRole('dialog').getByText(sum, { exact: true }).waitFor();
      await confirm(admin, 'Mark paid');
      await admin.getByText(`Now send ${cal.account} ${sum}.`).waitFor();
    }

    await admin.getByRole('link', { name: 'Report' }).click();
    await rowWith(admin, 'Change in a coin').filter({ hasText: '€379.00 − 1,000' }).waitFor();

    await admin.goto(`/admin/mints?account=${cal.account}`);
    await admin.getByLabel('Coins').fill('50');
    await admin.getByLabel('Bank reference').fill('by hand');
    await press(admin, 'Review mint');
    await admin.getByRole('dialog', { name: 'Mint 50 coins (€5.00)?' }).waitFor();
  });
});
