import type { Locator } from 'playwright-core';
import { describeBrowser, useSite } from '../support/browser';
import { success } from '../support/http';
import { useCast } from './cast';
import { press } from './dialogs';

const SMALL_PHONE = { viewport: { width: 375, height: 800 } };
/** A4 within its margins. */
const PAPER = { viewport: { width: 680, height: 1000 } };

const boxOf = async (element: Locator) => (await element.boundingBox())!;

const linesOf = (element: Locator) =>
  element.evaluate((one) => {
    const range = document.createRange();
    range.selectNodeContents(one);
    return range.getClientRects().length;
  });

const isWhole = (element: Locator) =>
  element.evaluate(
    (one) => one.scrollWidth <= one.clientWidth && one.scrollHeight <= one.clientHeight,
  );

describeBrowser('room for real content', () => {
  const site = useSite();
  const cast = useCast(site);
  const { send, publish } = cast;
  const verify = () =>
    send('PATCH', site.market.admin, `/v1/accounts/${cast.pia.account}`, { verified: true });
  beforeAll(() =>
    send('PATCH', site.market.admin, '/v1/settings', { coin: { currency: 'EUR', value: '0.10' } }),
  );

  test('a printed statement breaks no ordinary word', async () => {
    await site.market.mint(cast.cal, 250_000);
    const asset = await publish({ title: 'Floodlights' });
    await success(site.market.order(cast.cal, asset, { reference: 'Weekend' }));
    const page = await site.open(cast.cal, '/statement', PAPER);
    await page.emulateMedia({ media: 'print' });
    for (const word of ['Floodlights', 'Weekend', 'admin']) {
      const text = page.getByText(word, { exact: true }).first();
      expect(await linesOf(text)).toBe(1);
    }
  });

  test('a statement names a picture by the start of its caption', async () => {
    const caption = 'The minister leaves the hall. '.repeat(20);
    await success(site.market.order(cast.cal, await publish({ caption })));
    const page = await site.open(cast.cal, '/statement');
    expect(await page.getByText('The minister').textContent()).toBe(`${caption.slice(0, 120)}…`);
  });

  test('a button with a large sum stays inside its dialog', async () => {
    await site.market.mint(cast.cal, 1_000_000);
    const { id } = await publish({ exclusive: 1_000_000 });
    const page = await site.open(cast.cal, `/assets/${id}`, SMALL_PHONE);
    await press(page, 'Buy exclusive');
    const button = await boxOf(page.getByRole('button', { name: /^Buy for/ }));
    expect(button.width).toBeLessThanOrEqual((await boxOf(page.locator('dialog form'))).width);
  });

  test("an event's name is shown whole", async () => {
    const event = 'World Athletics Championships 2026, day 3: evening';
    await publish({ event });
    const page = await site.open(cast.cal, '/events', SMALL_PHONE);
    expect(await isWhole(page.getByText(event))).toBe(true);
  });

  test("a photographer's page shows her whole profile, and that she is verified", async () => {
    await verify();
    await send('PUT', cast.pia, '/v1/me/profile', {
      displayName: 'Pia Berg',
      location: 'Hamburg, Germany',
      contact: 'pia@example.org',
      website: 'https://example.org/pia/portfolio',
      about: 'Press photographer since 1998, for agencies in Germany and France.',
    });
    const page = await site.open(cast.cal, `/?photographer=${cast.pia.account}`, SMALL_PHONE);
    const profile = page.getByRole('region', { name: /^About/ });
    expect(await isWhole(profile)).toBe(true);
    expect(await profile.innerText()).toMatch('Verified');
  });

  test('a wide button does not squeeze the words beside it', async () => {
    await verify();
    const page = await site.open(
      site.market.admin,
      `/admin/accounts/${cast.pia.account}`,
      SMALL_PHONE,
    );
    expect((await boxOf(page.getByText('Anybody can register'))).width).toBeGreaterThan(170);
  });

  test("a photographer's navigation takes two lines of a phone", async () => {
    await send('POST', cast.cal, '/v1/edits', { asset: (await publish()).id, note: 'A typo' });
    const page = await site.open(cast.pia, '/sales', SMALL_PHONE);
    const links = page.locator('header nav');
    await links.locator('.count').waitFor();
    const line = await boxOf(links.getByRole('link').first());
    expect((await boxOf(links)).height).toBeLessThanOrEqual(2 * line.height);
  });
});
