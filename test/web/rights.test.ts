import sharp from 'sharp';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { formOf, success } from '../support/http';
import { drawScene } from '../support/photos';
import { HOSTILE, press } from './dialogs';

describeBrowser('rights on the page', () => {
  const site = useSite();

  test('a look-alike is held, compared, refused, and its photographer is told', async () => {
    const { market } = site;
    const [pia, sam] = [
      await market.register('photographer'),
      await market.register('photographer'),
    ];
    const scene = await drawScene('alike');
    await market.publish(pia, { file: scene, caption: 'The first' });
    await market.publish(sam, { file: await sharp(scene).flop().toBuffer(), caption: HOSTILE });
    const page = await site.open(market.admin, '/reviews');

    await page.getByRole('link', { name: 'The first' }).waitFor();
    await page.waitForFunction(
      () => [...document.images].filter((one) => one.naturalWidth === 640).length === 2,
    );
    await expectSound(page, 'reviews');
    await press(page, 'Refuse');
    await page.getByLabel('Reason').fill('Not yours');
    await page.getByRole('dialog').getByRole('button', { name: 'Refuse' }).click();
    await page.getByText('Nothing waits for an admin.').waitFor();

    const his = await site.open(sam);
    await his.getByText(/An admin refused it.*Not yours/).waitFor();
    await expectSound(his, 'review-banner');
    await press(his, 'Noted');
    await his.getByText('Not yours').waitFor({ state: 'detached' });
    await his.getByRole('link', { name: 'The first' }).waitFor();
    await his.getByRole('link', { name: 'Intact' }).click();
    await his.getByText('No pictures here yet.').waitFor();
  });

  test('a report reaches the admin, whose withdrawal the photographer cannot undo', async () => {
    const { market } = site;
    const [pia, cal] = [await market.register('photographer'), await market.register('customer')];
    const { id } = await market.publish(pia, { file: await drawScene('reported') });
    const page = await site.open(cal, `/assets/${id}`);
    await press(page, 'Report');
    await page.getByLabel('Reason').fill('Staged');
    await press(page, 'Send report');
    await page.getByText('Reported.').waitFor();

    const admins = await site.open(market.admin, '/reviews');
    await press(admins, 'Take off sale');
    await admins.getByLabel('Reason').fill('Under question');
    await admins.getByRole('dialog').getByRole('button', { name: 'Take off sale' }).click();

    const hers = await site.open(pia, `/assets/${id}`);
    await hers.getByText('An admin has taken off sale your picture').waitFor();
    await hers.getByText('Withdrawn from sale by an admin').waitFor();
    expect(await hers.getByRole('button', { name: 'Undo withdrawal' }).count()).toBe(0);
    await admins.goto(`/assets/${id}`);
    await press(admins, 'Undo withdrawal');
    await hers.getByText('An admin has given back your picture').waitFor();
    await expectSound(admins, 'admin-tools');
  });

  test('a buyer sees similar frames, and later that the file was swapped', async () => {
    const { market } = site;
    const [pia, cal] = [await market.register('photographer'), await market.customerWith(100)];
    const scene = await drawScene('frames');
    const { id } = await market.publish(pia, { file: scene, exclusive: 100 });
    await market.publish(pia, {
      file: await sharp(scene).resize(600).toBuffer(),
      caption: 'Next frame',
    });
    const page = await site.open(cal, `/assets/${id}`);

    await press(page, 'Buy exclusive');
    await page.getByRole('dialog').getByText('Next frame').waitFor();
    await expectSound(page, 'similar-frames');
    await press(page, 'Buy for 100 coins');
    await page.getByText('The licence is yours').waitFor();
    const body = formOf({ file: await drawScene('swapped') });
    await success(market.call('PATCH', `/v1/assets/${id}`, { token: pia.token, body }));

    await page.reload();
    await page.getByText('Download gives what you bought').waitFor();
    await expectSound(page, 'file-changed');
  });
});
