import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { success, type User } from '../support/http';
import { describeWithPhotos, drawPhoto, sampleManifest, samplePhoto } from '../support/photos';

const places = (page: Page) =>
  page
    .locator('.tile')
    .evaluateAll((tiles) =>
      tiles.map((tile) => [
        tile.getAttribute('href'),
        JSON.stringify(tile.getBoundingClientRect()),
      ]),
    );
const focused = (page: Page) => page.locator('.tile:focus .name').innerText();

describeBrowser('the grid', () => {
  const site = useSite();
  const COUNT = 260;
  let pia: User;
  let cal: User;
  const open = async () => {
    const page = await site.open(cal, `/?photographer=${pia.account}`);
    await page.getByText('Live', { exact: true }).waitFor();
    return page;
  };

  beforeAll(async () => {
    [pia, cal] = await Promise.all([
      site.market.register('photographer'),
      site.market.register('customer'),
    ]);
    for (let index = 0; index < COUNT; index++)
      await site.market.publish(pia, { title: `n${index}` });
  });

  test('goes through every picture with only a few in the page, and Back returns to the place', async () => {
    const page = await open();
    const last = page.locator(`li[aria-posinset="${COUNT}"]`);
    while (!(await last.isVisible())) {
      await page.evaluate(
        () => new Promise((next) => (scrollBy(0, 600), requestAnimationFrame(next))),
      );
      expect(await page.locator('.tile').count()).toBeLessThan(60);
    }
    await last.scrollIntoViewIfNeeded();
    const before = await last.boundingBox();
    await last.click();
    await page.getByRole('heading', { name: 'n0', exact: true }).waitFor();
    await page.goBack();
    expect(await focused(page)).toBe('n0');
    expect(await last.boundingBox()).toEqual(before);
  });

  test('is walked with the arrow keys', async () => {
    const page = await open();
    await page.locator('.tile').first().focus();
    await page.keyboard.press('ArrowRight');
    expect(await focused(page)).toBe(`n${COUNT - 2}`);
    const { x } = (await page.locator('.tile:focus').boundingBox())!;
    await page.keyboard.press('ArrowDown');
    const below = await focused(page);
    expect(below).not.toBe(`n${COUNT - 2}`);
    expect((await page.locator('.tile:focus').boundingBox())!.x).toBe(x);
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: below }).waitFor();
  });

  test('nothing moves when pictures arrive, are corrected or killed, until she asks', async () => {
    const page = await open();
    const id = (await page.locator('.tile').first().getAttribute('href'))!;
    await page.evaluate(() => scrollTo(0, 150));
    await page.evaluate(
      () => new Promise((next) => requestAnimationFrame(() => requestAnimationFrame(next))),
    );
    const before = await places(page);

    await site.market.publish(pia, { title: 'Just in', file: await drawPhoto(randomUUID()) });
    await site.market.publish(await site.market.register('photographer'));
    await success(site.market.post(pia, `/v1${id}/kill`, { reason: 'Staged' }));
    await page.locator('.tile').getByText('Killed').waitFor();
    expect(await places(page)).toEqual(before);

    await page.getByRole('button', { name: 'Show 1 new picture' }).click();
    await page.locator('li[aria-posinset="1"]').getByText('Just in').waitFor();
    expect(await page.evaluate(() => scrollY)).toBe(0);
  });

  test('says so when it cannot load or listen, and misses nothing afterwards', async () => {
    const page = await open();
    const away = /\/v1\/(assets\?|feed)/;
    await page.route(away, (route) => route.abort());
    await page.getByRole('link', { name: 'Sport', exact: true }).click();
    await page.getByText('cannot be reached').waitFor();
    await page.unroute(away);
    await page.route(/\/v1\/feed.*after=\d/, (route) => route.abort());
    await page.getByRole('button', { name: 'Try again' }).click();
    await page.getByText('Offline').waitFor();
    await site.market.publish(pia);
    await page.unrouteAll();
    await page.getByRole('button', { name: 'Show 1 new picture' }).waitFor();
    await page.getByText('Live', { exact: true }).waitFor();
  });

  describeWithPhotos('of real photos', () => {
    test('keeps their proportions', async () => {
      const owner = await site.market.register('photographer');
      for (const { file } of sampleManifest().filter(({ file }) =>
        /\.(jpg|png|webp)$/.test(file),
      )) {
        await site.market.publish(owner, { file: readFileSync(samplePhoto(file)), name: file });
      }
      const page = await site.open(cal, `/?photographer=${owner.account}`);
      await page.locator('.tile img').first().waitFor();
      await page.waitForFunction(() =>
        [...document.images].every(({ naturalWidth }) => naturalWidth > 0),
      );
      const distortions = await page
        .locator('.tile img')
        .evaluateAll((images: HTMLImageElement[]) =>
          images.map(
            (image) => (image.width / image.height) * (image.naturalHeight / image.naturalWidth),
          ),
        );
      expect(distortions.length).toBeGreaterThan(10);
      for (const distortion of distortions) expect(distortion).toBeCloseTo(1, 1);
      await expectSound(page, 'grid');
      await page.locator('.tile').nth(1).click();
      await page.locator('.stage img').waitFor();
      await expectSound(page, 'real-detail');
    });
  });
});
