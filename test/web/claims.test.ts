import type { Page } from 'playwright-core';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { formOf, success } from '../support/http';
import { IIM, iimSegment, sidecar, withSegments } from '../support/photo-files';
import { drawPhoto } from '../support/photos';
import { useCast } from './cast';
import { beforeNextWrite, confirm, expectAlert, press, rowWith } from './dialogs';

const addFiles = (page: Page, files: Record<string, Buffer>) =>
  page
    .locator('input[type=file]')
    .setInputFiles(Object.entries(files).map(([name, buffer]) => ({ name, buffer, mimeType: '' })));

async function publishAll(page: Page, count: string): Promise<void> {
  await page.getByRole('checkbox', { name: 'sport', exact: true }).check();
  await page.getByLabel('Editorial').fill('40');
  await press(page, `Publish ${count}`);
  await page
    .getByRole('status')
    .getByText(/\d published/)
    .waitFor();
}

const faultOf = (page: Page, label: string) =>
  page.locator('.field', { has: page.getByLabel(label, { exact: true }) }).getByRole('alert');

describeBrowser('what the page says has happened', () => {
  const site = useSite();
  const cast = useCast(site);
  const { send, publish } = cast;
  const portfolio = async () =>
    (await site.market.read(cast.pia, `/v1/assets?photographer=${cast.pia.account}`)).items;

  test('a licence that a colleague has just bought is not paid for again', async () => {
    const asset = await publish();
    const page = await site.open(cast.cal, `/assets/${asset.id}`);
    await beforeNextWrite(page, '/v1/orders', () => success(site.market.order(cast.cal, asset)));
    await press(page, 'Buy editorial');
    await press(page, 'Buy for 50 coins');
    await page.getByText('Nothing now. It was bought on').waitFor();
    expect(await site.market.balance(cast.cal)).toBe(450);
  });

  test('a mint and a reversal that another admin has just made are not news', async () => {
    const { admin, mint } = site.market;
    const page = await site.open(admin, `/admin/mints?account=${cast.cal.account}`);
    await page.getByLabel('Coins').fill('70');
    await page.getByLabel('Bank reference').fill('both-at-once');
    await press(page, 'Review mint');
    await page.getByRole('dialog').waitFor();
    const { id } = await mint(cast.cal, 70, 'both-at-once');
    await confirm(page, 'Mint');
    await page.getByText('Nothing was minted now.').waitFor();

    const path = `/v1/mints/${id}/reverse`;
    await beforeNextWrite(page, path, () => send('POST', admin, path, { reason: 'First' }));
    await rowWith(page, 'both-at-once').getByRole('button', { name: 'Reverse' }).click();
    await page.getByLabel('Reason').fill('Second');
    await press(page, 'Reverse mint');
    await page.getByText('Nothing was done now.').waitFor();
    expect(await site.market.balance(cast.cal)).toBe(500);
  });

  test('cancelling a payout that has just been paid says so', async () => {
    const { id } = await send('POST', cast.cal, '/v1/payouts', { amount: 20 });
    const page = await site.open(cast.cal, '/payouts');
    await beforeNextWrite(page, '/cancel', () =>
      send('POST', site.market.admin, `/v1/payouts/${id}/settle`, { status: 'paid' }),
    );
    await press(page, 'Cancel');
    await rowWith(page, 'Paid').waitFor();
    await expectAlert(page, /paid/);
    await expectSound(page, 'payout-too-late');
    expect(await site.market.balance(cast.cal)).toBe(480);
  });

  test('Escape does not close a token that is shown once', async () => {
    const page = await site.open(cast.cal, '/account');
    await press(page, 'New token');
    await page.getByLabel('Label').fill('CMS');
    await press(page, 'Make token');
    const token = page.getByRole('textbox', { name: 'Token' });
    await token.waitFor();
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Escape');
    await token.waitFor();
    expect(await token.inputValue()).toMatch(/^hps1/);
    await confirm(page, 'Done');
  });

  test("an earlier version's page sells nothing, and says that the file has changed", async () => {
    const asset = await publish();
    const body = formOf({ file: await drawPhoto(`other ${asset.id}`), name: 'b.jpg' });
    await success(
      site.market.call('PATCH', `/v1/assets/${asset.id}`, { token: cast.pia.token, body }),
    );
    const page = await site.open(cast.cal, `/assets/${asset.id}?version=1`);
    await page.getByText('the latest version, which has another file').waitFor();
    expect(await page.getByRole('button', { name: /^Buy/ }).count()).toBe(0);
  });

  test('an upload shows all the text that it will publish, with that of its sidecar', async () => {
    const own = iimSegment(
      [IIM.caption, 'From the file'],
      [IIM.objectName, 'Working title'],
      [IIM.keyword, 'private note'],
    );
    const page = await site.open(cast.pia, '/upload');
    await addFiles(page, {
      'IMG_1.JPG': withSegments(await drawPhoto(cast.pia.account), own),
      'img_1.xmp': sidecar({ caption: 'From the sidecar', instructions: 'UK out' }),
      'lonely.xmp': sidecar({}),
    });
    for (const text of ['Working title', 'private note', 'UK out', 'the name of lonely.xmp']) {
      await page.getByText(text).waitFor();
    }
    await expectSound(page, 'upload-text');
    await press(page, 'Edit all text of IMG_1.JPG');
    await page.getByLabel('Keywords').fill('');
    await confirm(page, 'Keep');
    await publishAll(page, '1 file');
    expect(await portfolio()).toMatchObject([
      { caption: 'From the sidecar', title: 'Working title', instructions: 'UK out', keywords: [] },
    ]);
  });

  test('removing one of two identical files publishes the other', async () => {
    const photo = await drawPhoto(cast.pia.account);
    const page = await site.open(cast.pia, '/upload');
    await addFiles(page, { 'one.jpg': photo });
    await page.getByText('1 ready').waitFor();
    await addFiles(page, { 'two.jpg': photo, 'two.xmp': sidecar({ instructions: 'UK out' }) });
    await page.getByText('two.xmp is not used, and may restrict use').waitFor();
    await press(page, 'Remove one.jpg from the list');
    await publishAll(page, '1 file');
    expect(await portfolio()).toMatchObject([{ fileName: 'two.jpg', instructions: 'UK out' }]);
  });

  test('typed captions outlast a lapsed login', async () => {
    const login = await send('POST', cast.pia, '/v1/keys', { label: 'laptop', scopes: ['all'] });
    const page = await site.open(login, '/upload');
    await addFiles(page, { 'one.jpg': await drawPhoto(cast.pia.account) });
    await page.getByLabel('Caption of one.jpg').fill('Typed with care');
    await send('DELETE', cast.pia, `/v1/keys/${login.id}`);
    await addFiles(page, { 'late.jpg': await drawPhoto(login.id) });
    await expectAlert(page, 'Your login has ended');
    await expectSound(page, 'lapsed');

    await press(page, 'Use a token');
    await page.getByLabel('Token').fill('nonsense');
    await press(page, 'Log in');
    await faultOf(page, 'Token').getByText('This is no token of this market.').waitFor();
    await page.getByLabel('Token').fill(cast.pia.token);
    await confirm(page, 'Log in');
    await press(page, 'Retry 1 file');
    await publishAll(page, '2 files');
    await page.getByText('2 published').waitFor();
    expect(await portfolio()).toContainEqual(
      expect.objectContaining({ caption: 'Typed with care' }),
    );
  });

  test('a kill says what it refunds', async () => {
    const asset = await publish({ commercial: 120 });
    await success(site.market.order(cast.cal, asset));
    await success(site.market.order(cast.cal, asset, { licence: 'commercial' }));
    const page = await site.open(cast.pia, `/assets/${asset.id}`);
    await press(page, 'Kill');
    expect(await page.getByText('This refunds').innerText()).toMatch(
      '2 licences, 170 coins in all',
    );
  });

  test('a fault stands beside its field, and a date is taken as the page shows it', async () => {
    const asset = await publish();
    await cast.correct(asset, { takenAt: '2026-05-04T10:30:00+02:00' });
    const page = await site.open(cast.pia, `/assets/${asset.id}`);
    const shown = await page.locator('.facts div', { hasText: 'Taken' }).locator('dd').innerText();
    await press(page, 'Correct');
    await page.getByText('Keywords, credit and restrictions').click();
    await page.getByLabel('Taken').fill('last spring');
    await press(page, 'Save new version');
    expect(await faultOf(page, 'Taken').innerText()).not.toMatch(/takenAt/);
    await expectSound(page, 'field-fault');
    await page.getByLabel('Taken').fill(shown.replace('10:30', '11:45'));
    await confirm(page, 'Save new version');
    expect(await portfolio()).toMatchObject([{ takenAt: '2026-05-04T11:45:00+02:00' }]);

    await page.goto('/subscriptions/none');
    expect(await page.getByRole('alert').filter({ hasText: 'subscription' }).innerText()).toMatch(
      'It may have been deleted on another device.',
    );
  });
});
