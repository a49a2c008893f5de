import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import type { Asset } from '../../protocol/asset';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { exifTool } from '../support/exiftool';
import { type Form, inMinutes, success, type User } from '../support/http';
import { drawPhoto } from '../support/photos';
import { beforeNextWrite } from './dialogs';

describeBrowser("a customer's page", () => {
  const site = useSite();
  let pia: User;
  let cal: User;
  const publish = async (form: Form = {}) =>
    site.market.publish(pia, { file: await drawPhoto(randomUUID()), name: 'a.jpg', ...form });
  const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name });
  const receipts = async () => (await site.market.read(cal, '/v1/licences')).items;
  const correct = (asset: Asset, json: object) =>
    success(site.market.call('PATCH', `/v1/assets/${asset.id}`, { token: pia.token, json }));

  beforeEach(async () => {
    [pia, cal] = await Promise.all([
      site.market.register('photographer'),
      site.market.customerWith(500),
    ]);
  });

  test('signs up, logs out, and logs in at the address that was asked for', async () => {
    const page = await site.open(null);
    await page.getByRole('link', { name: 'Create an account' }).click();
    await page.getByLabel('Name').fill('Desk');
    await page.getByLabel('Password').fill('a long secret');
    await expectSound(page, 'signup');
    await page.keyboard.press('Enter');
    await page.getByText('No pictures here yet').waitFor();
    await expectSound(page, 'empty');
    const stored = await page.evaluate(() =>
      JSON.stringify([document.cookie, localStorage, sessionStorage]),
    );
    expect(stored).not.toMatch(/hps1|secret/);

    const [cookie] = await page.context().cookies();
    await button(page, 'Log out').click();
    await page.getByRole('heading', { name: 'Log in' }).waitFor();
    expect((await site.market.get({ token: cookie!.value }, '/v1/me')).body.code).toBe(
      'key_revoked',
    );

    await page.goto('/wallet');
    await page.getByLabel('Name').fill('desk');
    await page.getByLabel('Password').fill('wrong');
    await button(page, 'Log in').click();
    await page.getByRole('alert').getByText('password is wrong').waitFor();
    await expectSound(page, 'login');
    await page.getByLabel('Password').fill('a long secret');
    await button(page, 'Log in').click();
    await page.getByRole('heading', { name: 'Wallet' }).waitFor();
  });

  test('does not take its own logging out for a lapsed login', async () => {
    const page = await site.open(null, '/signup');
    await page.getByLabel('Name').fill('leaver');
    await page.getByLabel('Password').fill('a long secret');
    await page.keyboard.press('Enter');
    await page.getByRole('link', { name: 'Wallet' }).waitFor();

    // The last step is held back until the page has been told that its key is revoked.
    const held = new Promise((resolve) => void page.route('**/v1/sessions/cookie', resolve));
    await button(page, 'Log out').click();
    const lastStep = await held;
    const refused = page.waitForResponse(
      (reply) => reply.status() === 401 && reply.url().includes('/v1/licences'),
    );
    await page.getByRole('link', { name: 'Licences' }).click();
    await (await refused).finished();
    await page.getByText('This login or token was revoked').waitFor();
    expect(await page.getByRole('heading', { name: 'Log in' }).count()).toBe(0);

    await lastStep.continue();
    await page.getByRole('heading', { name: 'Log in' }).waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  test('finds a picture, buys it, downloads it, and sees it in the books', async () => {
    const file = await drawPhoto('main path');
    const conditions = { instructions: 'No sales in France', embargo: inMinutes(600) };
    await publish({
      file,
      title: 'Late goal',
      caption: 'A header',
      commercial: 200,
      ...conditions,
    });
    await publish({ title: 'Late frost', topics: 'weather' });
    const page = await site.open(cal);
    await page.getByRole('searchbox').fill('late');
    await page.keyboard.press('Enter');
    await page.getByRole('link', { name: 'Sport', exact: true }).click();
    await page.getByRole('heading', { name: 'Sport with “late”' }).waitFor();
    await page.locator('.tile').waitFor();
    expect(await page.locator('.tile').allInnerTexts()).toEqual([
      expect.stringMatching(/Embargo\s+Restrictions\s+Late goal.*from 50 coins/s),
    ]);

    await page.locator('.tile').click();
    await page.getByText('not for use before').waitFor();
    expect(await page.locator('.offers .card').allInnerTexts()).toEqual([
      expect.stringMatching(/Editorial\s+50 coins/),
      expect.stringMatching(/Commercial\s+200 coins/),
      expect.stringMatching(/Exclusive\s+Not offered/),
    ]);
    await expectSound(page, 'detail');
    await button(page, 'Buy editorial').click();
    await page.getByRole('dialog').getByText('No sales in France').waitFor();
    await page.getByLabel('Your reference').fill('Page one');
    await expectSound(page, 'confirm');
    expect(await receipts()).toEqual([]);
    await button(page, 'Buy for 50 coins').click();

    const downloading = page.waitForEvent('download');
    await page.getByRole('dialog').getByRole('link', { name: 'Download' }).click();
    const delivered = await exifTool(await (await downloading).path());
    expect(delivered).toMatchObject({ 'XMP-dc:Title': 'Late goal', 'File:ImageWidth': '640' });
    await button(page, 'Close').click();
    await page.getByText('You hold this').waitFor();

    await page.getByRole('link', { name: 'Licences' }).click();
    await page.getByRole('row', { name: /Late goal.*Editorial.*Active/ }).waitFor();
    await expectSound(page, 'licences');
    await page.getByRole('link', { name: '450 coins' }).click();
    await page.getByRole('row', { name: /Purchase.*Late goal.*Page one.*-50/ }).waitFor();
    await expectSound(page, 'wallet');
    const csv = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download CSV' }).click();
    expect(readFileSync(await (await csv).path(), 'utf8')).toContain('Page one');
  });

  test('a double click, lost replies and a reload buy once', async () => {
    const asset = await publish();
    const page = await site.open(cal, `/assets/${asset.id}`);
    const keys: string[] = [];
    let loses = true;
    await page.route('**/v1/orders', async (route) => {
      keys.push(route.request().headers()['idempotency-key']!);
      if (!loses) return route.continue();
      // Delivered by the test, so that the page never hears of it.
      await site.market.post(cal, '/v1/orders', route.request().postDataJSON(), keys.at(-1));
      return route.abort();
    });
    const offered = await site.market.read(cal, `/v1/assets/${asset.id}/offers`);
    await page.route('**/offers', (route) => route.fulfill({ json: offered }));

    await button(page, 'Buy editorial').dblclick();
    await button(page, 'Buy for 50 coins').dblclick();
    await page.getByText('may or may not have been done').waitFor();
    expect(keys).toHaveLength(3);
    loses = false;
    await page.reload();
    await button(page, 'Buy editorial').click();
    await button(page, 'Buy for 50 coins').click();
    await page.getByText('The licence is yours').waitFor();
    expect(keys).toEqual(Array(4).fill(keys[0]));
    expect(await site.market.balance(cal)).toBe(450);
  });

  test('what changes under an open confirmation is not bought, and a refusal is not final', async () => {
    const asset = await publish();
    const page = await site.open(cal, `/assets/${asset.id}`);
    await button(page, 'Buy editorial').click();
    await beforeNextWrite(page, '/v1/orders', () => correct(asset, { prices: { editorial: 600 } }));
    await button(page, 'Buy for 50 coins').click();
    await page.getByText('It now costs 600 coins, not 50').waitFor();
    await page.locator('.price').getByText('600 coins').waitFor();
    await expectSound(page, 'offer-changed');
    await button(page, 'See the new offer').click();
    await button(page, 'Buy for 600 coins').click();
    await page.getByText('100 missing').waitFor();
    expect(await receipts()).toEqual([]);
    await site.market.mint(cal, 100);
    await button(page, 'Buy for 600 coins').click();
    await page.getByText('The licence is yours').waitFor();
  });

  test('a correction and a kill of what she licensed stay over every view until dismissed', async () => {
    const asset = await publish({ title: 'Bridge' });
    await success(site.market.order(cal, asset));
    const page = await site.open(cal, `/assets/${asset.id}`);
    await page.getByText('You hold this').waitFor();
    await correct(asset, { caption: 'In Milan', reason: 'Wrong city' });
    await page.locator('.banner').getByText('Wrong city').waitFor();
    await page.getByText('In Milan').waitFor();

    await success(site.market.post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
    const kill = page.getByRole('alert').locator('.killed');
    await kill.getByText('Staged').waitFor();
    await page.getByText('Killed. Do not use this picture.').waitFor();
    expect(await page.locator('.stage img, a[download], .offers').count()).toBe(0);
    await page.waitForFunction(() => document.title.startsWith('(2) ⚠'));
    await expectSound(page, 'killed');

    await button(page, 'Noted').click();
    await page.goto('/licences');
    await page.getByRole('row', { name: /Refunded/ }).waitFor();
    await kill.waitFor();
    expect(await page.locator('.banner').count()).toBe(1);
    await button(page, 'I have removed it').click();
    const other = await publish();
    await success(site.market.order(cal, other));
    await correct(other, { caption: 'Later' });
    await page.reload();
    await page.locator('.banner').getByText('Later').waitFor();
    expect(await page.locator('.banner').count()).toBe(1);
  });

  test('a held Enter or a double click does not confirm what it opened', async () => {
    const asset = await publish();
    const page = await site.open(cal, `/assets/${asset.id}`);
    const orders: string[] = [];
    page.on('request', (request) => request.method() === 'POST' && orders.push(request.url()));
    await button(page, 'Buy editorial').focus();
    await page.keyboard.down('Enter');
    await page.getByRole('dialog').waitFor();
    await page.keyboard.press('Enter');
    const confirm = button(page, 'Buy for 50 coins');
    await confirm.hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.getByLabel('Your reference').fill('Meant');
    expect(orders).toEqual([]);
    await confirm.click();
    await page.getByText('The licence is yours').waitFor();
    expect(await receipts()).toMatchObject([{ reference: 'Meant' }]);
  });

  describe('a kill', () => {
    async function licensed() {
      const asset = await publish();
      await success(site.market.order(cal, asset));
      return () =>
        success(site.market.post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
    }

    test('is not dismissed by the double click that dismisses another', async () => {
      for (const kill of [await licensed(), await licensed()]) await kill();
      const page = await site.open(cal);
      await page.locator('.killed').nth(1).waitFor();
      await button(page, 'I have removed it').first().dblclick({ delay: 40 });
      await page.reload();
      await page.locator('.killed').waitFor();
    });

    test.each([
      [
        'a stream that has gone silent',
        () =>
          void (window.EventSource = class extends EventTarget {
            close() {}
          } as never),
      ],
      ['a hidden tab', () => void Object.defineProperty(document, 'hidden', { value: true })],
    ])('reaches %s', async (_, disable) => {
      const kill = await licensed();
      const page = await site.open(cal);
      await page.clock.install();
      await page.addInitScript(disable);
      await page.reload();
      await page.locator('.tile').first().waitFor();
      await kill();
      await page.clock.runFor(30_000);
      await expect(page.locator('.killed').innerText()).resolves.toContain('Staged');
    });
  });

  test('saves a subscription, which counts what is new until it is marked as read', async () => {
    const page = await site.open(cal, '/?topic=nature');
    await button(page, 'Subscribe').click();
    await page.getByLabel('Filter').fill('oak AND');
    await button(page, 'Save').click();
    await page.getByText('mistake at position 8').waitFor();
    await expectSound(page, 'subscribe');
    await page.getByLabel('Name').fill('Trees été');
    await page.getByLabel('Filter').fill('oak OR elm');
    await button(page, 'Save').click();
    await page.getByText('Nothing new.').waitFor();

    for (const title of ['Oak', 'Fern', 'Elm']) await publish({ title, topics: 'nature' });
    await page.getByRole('link', { name: /Trees été\s*2 new/ }).waitFor();
    expect(await page.locator('.tile .name').allInnerTexts()).toEqual(['Oak', 'Elm']);
    await expectSound(page, 'subscription');
    await button(page, 'Mark 2 as read').click();
    await page.getByText('Nothing new.').waitFor();
    expect((await site.market.read(cal, '/v1/subscriptions')).items).toMatchObject([{ unread: 0 }]);

    await button(page, 'Delete').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await page.getByRole('heading', { name: 'All pictures' }).waitFor();
    expect((await site.market.read(cal, '/v1/subscriptions')).items).toEqual([]);
  });

  test('a revoked key is sent back to the login, with the reason', async () => {
    const key = await success(site.market.post(cal, '/v1/keys', { label: 'a', scopes: ['read'] }));
    const page = await site.open(key);
    await page.getByText('Live', { exact: true }).waitFor();
    await success(site.market.call('DELETE', `/v1/keys/${key.id}`, { token: cal.token }));
    await page.getByText('This login or token was revoked').waitFor();
    await page.waitForFunction(() => document.title.startsWith('⚠'));
  });
});
