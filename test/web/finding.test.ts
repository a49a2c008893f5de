import type { Locator, Page } from 'playwright-core';
import { describeBrowser, expectSound, PHONE, useSite } from '../support/browser';
import { success } from '../support/http';
import { useCast } from './cast';
import { press, rowWith } from './dialogs';

const LONG = 'The minister leaves the hall after the late vote on the harbour budget. '
  .repeat(6)
  .trim();

const cellsOf = (page: Page, title: string) =>
  page.locator(`td[data-title="${title}"]`).allInnerTexts();

async function bottomOf(element: Locator): Promise<number> {
  const { y, height } = (await element.boundingBox())!;
  return y + height;
}

describeBrowser('finding things', () => {
  const site = useSite();
  const cast = useCast(site);
  const { send, publish, kill } = cast;

  test('licences of earlier months are listed, and are searched', async () => {
    for (const caption of ['A goal', 'A storm'])
      await success(site.market.order(cast.cal, await publish({ caption })));
    const page = await site.open(cast.cal, '/wallet');
    await page.clock.setFixedTime(Date.now() + 70 * 86_400_000);
    await page.getByRole('link', { name: 'Licences' }).click();
    await rowWith(page, 'A goal').waitFor();
    await rowWith(page, 'A storm').waitFor();
    expect(await cellsOf(page, 'Picture')).toEqual(['A storm', 'A goal']);
    await page.getByRole('searchbox').fill('goa');
    await rowWith(page, 'A storm').waitFor({ state: 'detached' });
    await rowWith(page, 'A goal').waitFor();
  });

  test('a photographer finds her killed pictures, and a customer finds her page', async () => {
    const profile = {
      about: 'Sport since 1999',
      website: 'https://example.org/pia',
      contact: 'pia@example.org',
    };
    await send('PUT', cast.pia, '/v1/me/profile', profile);
    const kept = await publish({ caption: 'Kept' });
    await kill(await publish({ caption: 'Staged goal' }));
    const own = await site.open(cast.pia);
    await own.getByRole('link', { name: 'My pictures' }).click();
    await own
      .getByRole('link', { name: /Staged goal/ })
      .getByText('Killed')
      .first()
      .waitFor();

    const page = await site.open(cast.cal, `/assets/${kept.id}`);
    await page.getByRole('link', { name: cast.pia.account }).click();
    for (const text of Object.values(profile)) await page.getByText(text).waitFor();
    await page.getByRole('link', { name: /Kept/ }).waitFor();
    expect(await page.getByText('Staged goal').count()).toBe(0);
    await expectSound(page, 'photographer-page');
  });

  test('an admin finds mints by part of a reference, and paid payouts latest first', async () => {
    const { admin } = site.market;
    const long = await site.market.register('customer', 'w'.repeat(40));
    const { id } = await site.market.mint(long, 5, `SEPA-8841-${'7'.repeat(60)}`);
    await send('POST', admin, `/v1/mints/${id}/reverse`, { reason: 'Wrong sum' });
    const page = await site.open(admin, '/admin/mints');
    await page.getByRole('searchbox').fill('8841');
    await rowWith(page, cast.cal.account).waitFor({ state: 'detached' });
    await rowWith(page, 'Wrong sum').waitFor();
    await expectSound(page, 'mints-found');
    const table = page.getByRole('table');
    expect(await table.evaluate((it) => it.clientWidth <= it.closest('.card')!.clientWidth)).toBe(
      true,
    );

    for (const amount of [11, 12]) {
      const payout = await send('POST', cast.cal, '/v1/payouts', { amount });
      await send('POST', admin, `/v1/payouts/${payout.id}/settle`, {
        status: 'paid',
        reference: `wire-${amount}`,
      });
    }
    await page.goto('/admin/payouts?status=paid');
    await rowWith(page, 'wire-11').waitFor();
    expect(await cellsOf(page, 'Reference')).toEqual(['wire-12', 'wire-11']);
    await page.getByRole('searchbox').fill('wire-11');
    await rowWith(page, 'wire-12').waitFor({ state: 'detached' });
    await rowWith(page, 'wire-11').waitFor();
  });

  test('a waiting edit request and a waiting payout show in the header, even on a phone', async () => {
    await send('POST', cast.cal, '/v1/edits', { asset: (await publish()).id });
    await send('POST', cast.cal, '/v1/payouts', { amount: 5 });
    for (const [user, section] of [
      [cast.pia, 'Edit requests'],
      [site.market.admin, 'Payouts'],
    ] as const) {
      const link = (await site.open(user, '/', PHONE)).getByRole('link', { name: section });
      expect(await link.locator('.count').textContent()).toBe('1 waiting');
      const { x, width } = (await link.boundingBox())!;
      expect(x + width).toBeLessThan(PHONE.viewport.width);
    }
  });

  test('signing up leads on to the shared link, and the login says what to do without a password', async () => {
    const asset = await publish({ title: 'Shared with you' });
    const page = await site.open(null, `/assets/${asset.id}`);
    await page.getByText('Lost your password?').click();
    await page.getByText('admin to reset your account').waitFor();
    await page.getByRole('link', { name: 'Create an account' }).click();
    await page.getByLabel('Name').fill('newcomer');
    await page.getByLabel('Password').fill('a long secret');
    await press(page, 'Create account');
    await page.getByRole('heading', { name: 'Shared with you' }).waitFor();
    expect(new URL(page.url()).pathname).toBe(`/assets/${asset.id}`);
  });

  test('on a phone a kill shows its whole reason in a third of the screen, over a picture in sight', async () => {
    const reason =
      'The scene was staged by the club, and the man in it is not the one that the caption names.';
    const [staged, other] = [await publish({ caption: LONG }), await publish({ caption: LONG })];
    await success(site.market.order(cast.cal, staged));
    await kill(staged, reason);
    await site.market.mint(cast.cal, 123_456_000);
    const page = await site.open(cast.cal, `/assets/${other.id}`, PHONE);
    const { height } = PHONE.viewport;
    const said = page.getByRole('alert').locator('p', { hasText: reason });
    expect(await said.evaluate((it) => it.scrollHeight <= it.clientHeight)).toBe(true);
    expect(await bottomOf(page.locator('.top'))).toBeLessThan(height / 3);
    expect(await bottomOf(page.locator('.stage'))).toBeLessThan(height);
    await expectSound(page, 'phone-banner');

    await page.goto('/wallet');
    const lines = await page
      .locator('.figures dd')
      .first()
      .evaluate((balance) => {
        const digits = new Range();
        digits.setStart(balance.firstChild!, 0);
        digits.setEnd(balance.firstChild!, '123,456,500'.length);
        return digits.getClientRects().length;
      });
    expect(lines).toBe(1);
  });

  test('at 1280 × 800 the prices are in sight, whatever the restrictions', async () => {
    const asset = await publish({
      title: 'The vote',
      caption: LONG,
      instructions: LONG.slice(0, 250),
      usageTerms: LONG,
    });
    const page = await site.open(cast.cal, `/assets/${asset.id}`, {
      viewport: { width: 1280, height: 800 },
    });
    expect(await bottomOf(page.locator('.price').first())).toBeLessThan(800);
    expect(await bottomOf(page.getByText('Usage terms:'))).toBeLessThan(800);
  });

  test('the focus stays in the view after Mark as read', async () => {
    await send('POST', cast.cal, '/v1/subscriptions', { name: 'desk' });
    await publish();
    const page = await site.open(cast.cal, '/subscriptions/desk');
    await press(page, 'Mark 1 as read');
    await page.getByText('Nothing new.').waitFor();
    expect(await page.evaluate(() => document.activeElement?.tagName)).toBe('MAIN');
  });
});
