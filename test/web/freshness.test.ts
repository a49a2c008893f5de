import { rmSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { filesIn } from '../http/fixture';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { formOf, success } from '../support/http';
import { drawPhoto } from '../support/photos';
import { useCast } from './cast';
import {
  beforeNextWrite,
  confirm,
  expectAlert,
  holdNext,
  press,
  refocus,
  rowWith,
} from './dialogs';

describeBrowser('what changes elsewhere', () => {
  const site = useSite();
  const cast = useCast(site);
  const { send, publish, correct, kill } = cast;
  const approvals = (page: Page) => page.getByRole('button', { name: 'Approve' });

  async function proposal() {
    const asset = await publish({ caption: 'A wolf' });
    const { id } = await send('POST', cast.cal, '/v1/edits', { asset: asset.id });
    await send('POST', cast.pia, `/v1/edits/${id}/answer`, { grant: true });
    const propose = (caption: string) =>
      send('POST', cast.cal, `/v1/edits/${id}/proposal`, { caption });
    await propose('A husky');
    const caption = async () =>
      (await site.market.read(cast.pia, `/v1/assets/${asset.id}`)).caption;
    return { asset, propose, caption };
  }

  test('a caption that is corrected under a proposal is not overwritten unread', async () => {
    const { asset, caption } = await proposal();
    const page = await site.open(cast.pia, '/edits');
    await beforeNextWrite(page, '/decision', () => correct(asset, { caption: 'A grey wolf' }));
    await approvals(page).click();
    await expectAlert(page, 'The present caption has changed.');
    await page.getByRole('definition').getByText('A grey wolf').waitFor();
    expect(await caption()).toBe('A grey wolf');
    await expectSound(page, 'proposal-changed');

    await press(page, 'I have read it again');
    await approvals(page).click();
    await page.getByText('The caption is published.').waitFor();
    await correct(asset, { prices: { editorial: 60 } });
    await page.goto(`/assets/${asset.id}`);
    await page
      .locator('.facts div', { hasText: 'Caption by' })
      .getByText(cast.cal.account)
      .waitFor();
    await kill(asset);
    await page.goto(`/assets/${asset.id}?version=3`);
    await page.getByText('This is version 3').waitFor();
    expect(await page.getByText('Killed by').count()).toBe(0);
  });

  test('a replaced proposal is announced, and one that has not loaded cannot be approved', async () => {
    const { asset, propose } = await proposal();
    const page = await site.open(cast.pia, '/edits');
    await approvals(page).waitFor();
    await propose('A malamute');
    await refocus(page);
    await expectAlert(page, 'The proposal has been replaced.');
    expect(await approvals(page).count()).toBe(0);

    await page.route(`**/v1/assets/${asset.id}`, (route) => route.abort());
    await page.reload();
    await expectAlert(page, 'cannot be reached');
    expect(await approvals(page).count()).toBe(0);
  });

  test('a licence shows a kill that changes no balance', async () => {
    const asset = await publish();
    await success(site.market.order(cast.cal, asset));
    const { id } = await send('POST', cast.pia, '/v1/payouts', { amount: 50 });
    await send('POST', site.market.admin, `/v1/payouts/${id}/settle`, { status: 'paid' });
    const page = await site.open(cast.cal, '/licences');
    await rowWith(page, 'Active').waitFor();
    await kill(asset);
    await rowWith(page, '50 still owed').waitFor();
    expect(await page.getByRole('link', { name: 'Download' }).count()).toBe(0);
  });

  test('a search finds a word that a correction adds, and Search searches again', async () => {
    const [heron, egret] = [
      await publish({ caption: 'A bird' }),
      await publish({ caption: 'A wader' }),
    ];
    const page = await site.open(cast.cal, '/?q=ardea');
    await page.getByText('No picture matches.').waitFor();
    await page.locator('.live.on').waitFor();
    await correct(heron, { caption: 'Ardea cinerea' });
    await page.getByRole('link', { name: /Ardea cinerea/ }).waitFor();

    await correct(egret, { caption: 'Ardea alba' });
    await press(page, 'Search');
    await page.getByRole('link', { name: /Ardea alba/ }).waitFor();
  });

  test('a subscription follows another device, is not saved over it, and shows what is sold', async () => {
    const { cal, pia } = cast;
    await send('POST', cal, '/v1/subscriptions', { name: 'desk', photographer: pia.account });
    const scoop = await publish({ caption: 'Scoop', exclusive: 100 });
    await success(
      site.market.order(await site.market.customerWith(100), scoop, { licence: 'exclusive' }),
    );
    const page = await site.open(cal, '/subscriptions/desk');
    await page.getByRole('link', { name: /Scoop/ }).getByText('Sold', { exact: true }).waitFor();

    const { cursor } = await site.market.read(cal, '/v1/feed?after=latest');
    await send('POST', cal, '/v1/subscriptions/desk/ack', { cursor });
    await send('POST', site.market.admin, '/v1/topics', { name: 'curling' });
    await refocus(page);
    await page.getByText('Nothing new.').waitFor();
    await page.getByRole('link', { name: 'Curling' }).waitFor();

    await press(page, 'Change');
    await send('PATCH', cal, '/v1/subscriptions/desk', { q: 'final' });
    await press(page, 'Save');
    await expectAlert(page, 'changed elsewhere');
    await press(page, 'Cancel');
    await page.getByText('with the words final').waitFor();
    expect((await site.market.read(cal, '/v1/subscriptions/desk')).q).toBe('final');
  });

  test("one admin's settings are not saved over another's", async () => {
    const { admin } = site.market;
    const page = await site.open(admin, '/admin/settings');
    await press(page, 'Edit commercial terms');
    await send('PATCH', admin, '/v1/settings', { terms: { commercial: { territory: 'Europe' } } });
    await page.getByLabel('Territory').fill('Asia');
    await press(page, 'Save terms');
    await expectAlert(page, 'changed elsewhere');
    await press(page, 'Cancel');
    await page.getByText('Europe', { exact: true }).waitFor();

    await press(page, 'Change fee');
    await send('PATCH', admin, '/v1/settings', { feeBasisPoints: 700 });
    await page.getByLabel('Fee in percent').fill('3');
    await press(page, 'Save fee');
    await expectAlert(page, 'changed elsewhere');
    await press(page, 'Cancel');
    await press(page, 'Change fee');
    expect(await page.getByLabel('Fee in percent').inputValue()).toBe('7');
    await page.getByLabel('Fee in percent').fill('0');
    await confirm(page, 'Save fee');
  });

  test('a correction that comes too late keeps what was typed, and says what is so now', async () => {
    const asset = await publish({ caption: 'A wolf' });
    const page = await site.open(cast.pia, `/assets/${asset.id}`);
    await press(page, 'Correct');
    await page.getByLabel('Caption').fill('A husky');
    await correct(asset, { caption: 'A dog', title: 'Pets' });
    await press(page, 'Save new version');
    await expectAlert(page, 'Title is now “Pets”. Caption is now “A dog”.');
    await expectSound(page, 'correction-late');
    await confirm(page, 'Save new version');
    const now = () => site.market.read(cast.pia, `/v1/assets/${asset.id}`);
    expect(await now()).toMatchObject({ caption: 'A husky', title: 'Pets' });

    await press(page, 'Replace file');
    const body = formOf({ file: await drawPhoto(`theirs ${asset.id}`), name: 'theirs.jpg' });
    await success(
      site.market.call('PATCH', `/v1/assets/${asset.id}`, { token: cast.pia.token, body }),
    );
    const buffer = await drawPhoto(`mine ${asset.id}`);
    await page.getByLabel('New file').setInputFiles({ name: 'mine.jpg', mimeType: '', buffer });
    await press(page, 'Replace');
    await expectAlert(page, 'It has a new file, theirs.jpg.');
    expect((await now()).fileName).toBe('theirs.jpg');
  });

  test('a kill waits to be read again if the picture has just sold', async () => {
    const asset = await publish();
    const page = await site.open(cast.pia, `/assets/${asset.id}`);
    await press(page, 'Kill');
    await page.getByText('nothing is refunded').waitFor();
    await page.getByLabel('Reason').fill('Staged');
    await success(site.market.order(cast.cal, asset));
    await press(page, 'Kill and refund');
    await expectAlert(page, 'has just changed');
    await page.getByText('This refunds 1 licence').waitFor();
    expect(await site.market.balance(cast.cal)).toBe(450);
    await confirm(page, 'Kill and refund');
  });

  test('a tile says that it is sold, to its buyer and to others', async () => {
    await publish({ caption: 'Scoop', exclusive: 100 });
    const address = `/?photographer=${cast.pia.account}`;
    const other = await site.open(await site.market.register('customer'), address);
    const tile = (page: Page) => page.getByRole('link', { name: /Scoop/ });
    await tile(other).waitFor();
    const buyer = await site.open(cast.cal, address);
    await tile(buyer).click();
    await press(buyer, 'Buy exclusive');
    await press(buyer, 'Buy for 100 coins');
    await confirm(buyer, 'Close');
    await buyer.getByText('You hold this').waitFor();
    await buyer.goBack();
    await refocus(other);
    for (const page of [buyer, other])
      await tile(page).getByText('Sold', { exact: true }).waitFor();
    expect(await tile(other).innerText()).not.toMatch('coins');
  });

  test('Buy goes when the picture is sold exclusively or killed under its confirmation', async () => {
    const [scoop, staged] = [await publish({ exclusive: 100 }), await publish()];
    const rival = await site.market.customerWith(100);
    for (const [asset, change] of [
      [scoop, () => success(site.market.order(rival, scoop, { licence: 'exclusive' }))],
      [staged, () => kill(staged)],
    ] as const) {
      const page = await site.open(cast.cal, `/assets/${asset.id}`);
      await beforeNextWrite(page, '/v1/orders', change);
      await press(page, 'Buy editorial');
      await press(page, 'Buy for 50 coins');
      await page
        .getByText(/Sold exclusively\. Nothing was charged|Killed\. Do not use/)
        .first()
        .waitFor();
      await page.getByRole('button', { name: /^Buy/ }).waitFor({ state: 'detached' });
    }
    expect(await site.market.balance(cast.cal)).toBe(500);
  });

  test('Escape does not hide the answer to a purchase', async () => {
    const page = await site.open(cast.cal, `/assets/${(await publish()).id}`);
    await press(page, 'Buy editorial');
    const held = holdNext(page, '/v1/orders');
    await press(page, 'Buy for 50 coins');
    const letGo = await held;
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Escape');
    await letGo();
    await page.getByRole('dialog', { name: 'The licence is yours' }).waitFor();
    expect(await site.market.balance(cast.cal)).toBe(450);
  });

  test('Health shows a lost original, and keeps its findings on Back', async () => {
    const asset = await publish({ caption: 'Gone for good' });
    rmSync(filesIn(site.dataDir).find((path) => path.endsWith(asset.sha256))!);
    const page = await site.open(site.market.admin, '/admin/health');
    await press(page, 'Check the store');
    await page.getByText('An original is lost.').waitFor();
    await expectSound(page, 'health-lost');
    await rowWith(page, 'Not repaired').getByRole('link').click();
    await page.getByRole('heading', { name: 'Gone for good' }).waitFor();
    await page.goBack();
    await rowWith(page, 'Not repaired').waitFor();
    expect(await page.getByText('Every channel and store is up.').count()).toBe(0);
  });
});
