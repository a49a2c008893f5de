import { sha256Hex } from '../../protocol/hashing';
import {
  DESKTOP,
  describeBrowser,
  expectSound,
  launchBrowser,
  logIn,
  useSite,
} from '../support/browser';
import { droppingLink } from '../support/dropping-link';
import { success } from '../support/http';
import { drawLargePhoto } from '../support/photos';
import { useCast } from './cast';
import { HOSTILE, press } from './dialogs';

describeBrowser('events, selections, cameras and limits on the page', () => {
  const site = useSite();
  const cast = useCast(site);

  test('pictures are grouped by event, and a selection is corrected and killed together', async () => {
    const event = 'Cup final';
    const [goal] = [
      await cast.publish({ event, caption: 'Berg scores' }),
      await cast.publish({ event, caption: 'Berg lifts the cup' }),
      await cast.publish({ event, caption: 'Fans' }),
      await cast.publish({ event: HOSTILE, caption: 'Berg trains' }),
    ];
    await success(site.market.order(cast.cal, goal));
    await cast.send('POST', cast.cal, '/v1/subscriptions', { name: 'cup', event });
    const page = await site.open(cast.pia);
    await page.getByRole('link', { name: 'Events' }).click();
    await page.getByRole('link', { name: 'Only mine' }).click();
    await page.getByRole('link', { name: /Cup final 3 pictures/ }).waitFor();
    await expectSound(page, 'events');
    await page.getByRole('link', { name: /Cup final/ }).click();

    await press(page, 'Select');
    await press(page, 'Select all');
    await page.getByText('3 selected').waitFor();
    await expectSound(page, 'selection');
    await press(page, 'Correct');
    await page.getByLabel('Replace').fill('Berg');
    await page.getByLabel('With', { exact: true }).fill('Borg');
    await page.getByLabel('Editorial').fill('30');
    await expectSound(page, 'selection-form');
    await press(page, 'Show what changes');
    await page.getByText('Caption becomes “Borg lifts the cup”.').waitFor();
    await expectSound(page, 'selection-plan');
    await press(page, 'Correct them');
    await page.getByText('3 pictures corrected.').waitFor();

    const desk = await site.open(cast.cal, '/subscriptions/cup');
    await desk.getByRole('button', { name: 'Mark 2 as read' }).waitFor();
    await desk.getByRole('link', { name: 'Cup 2 new' }).waitFor();

    await page.getByRole('checkbox', { name: /Fans/ }).uncheck();
    await press(page, 'Kill');
    await page.getByLabel('Reason').fill('Staged');
    await press(page, 'Show what changes');
    await page.getByText('This refunds 1 licence so far, 50 coins').waitFor();
    await press(page, 'Kill them');
    await page.getByText('2 pictures killed.').waitFor();
    const { items } = await site.market.read(
      cast.cal,
      `/v1/assets?photographer=${cast.pia.account}`,
    );
    expect(items).toMatchObject([
      { caption: 'Berg trains' },
      { caption: 'Fans', prices: { editorial: 30 } },
    ]);
  });

  test('a camera login is made, shown once and revoked', async () => {
    const page = await site.open(cast.pia, '/upload');
    await page.getByRole('link', { name: 'Send from a camera' }).click();
    await press(page, 'New camera login');
    await page.getByLabel('Label').fill('Z9');
    await page.getByLabel('sport', { exact: true }).check();
    await page.getByLabel('Editorial').fill('40');
    await page.getByLabel('GPS position').selectOption('keep');
    await expectSound(page, 'camera-form');
    await press(page, 'Make login');
    const shown = await page.getByRole('textbox', { name: 'Login' }).inputValue();
    await press(page, 'Done');
    const [camera] = (await site.market.read(cast.pia, '/v1/camera-logins')).items;
    expect(camera).toMatchObject({ gps: 'keep', prices: { editorial: 40 } });
    expect(shown).toMatch(new RegExp(`^Username: ${camera.username}\\nPassword: [a-z]{14}$`));
    await page.getByText(camera.username).waitFor();
    await expectSound(page, 'cameras');
    await press(page, 'Revoke');
    await press(page, 'Revoke login');
    await page.getByText('No camera logins yet.').waitFor();
  });

  test('an editor is given a limit, is held to it, and the owner sees what she spent', async () => {
    const page = await site.open(cast.cal, '/account');
    await press(page, 'New token');
    await page.getByLabel('Label').fill('Junior');
    await page.getByRole('checkbox', { name: /^Buy/ }).check();
    await page.getByLabel('Monthly limit').fill('70');
    await press(page, 'Make token');
    const token = await page.getByRole('textbox', { name: 'Token' }).inputValue();
    await success(site.market.order({ token }, await cast.publish()));

    const hers = await site.open({ token }, `/assets/${(await cast.publish()).id}`);
    await press(hers, 'Buy editorial');
    await press(hers, 'Buy for 50 coins');
    await hers.getByText('monthly limit leaves 20').waitFor();
    await page.reload();
    await page.getByRole('row', { name: 'Junior 50 70 20' }).waitFor();
    await expectSound(page, 'spending');
  });

  test('over a link that keeps dropping, a photo is sent under 1.2 times', async () => {
    const buffer = await drawLargePhoto('page');
    const link = await droppingLink(site.market.url, [1_000_000, 1_400_000, 2_000_000]);
    const browser = await launchBrowser();
    try {
      const context = await browser.newContext({ baseURL: link.url, ...DESKTOP });
      await logIn(context, cast.pia.token);
      const page = await context.newPage();
      await page.goto('/upload');
      await page
        .locator('input[type=file]')
        .setInputFiles({ name: 'far.jpg', mimeType: 'image/jpeg', buffer });
      await page.getByLabel('sport', { exact: true }).check();
      await page.getByLabel('Editorial').fill('40');
      await page.getByLabel('Event for all').fill('Away match');
      await press(page, 'Publish 1 file');
      await page.getByText('1 published').waitFor();
    } finally {
      await browser.close();
      await link.close();
    }
    const asset = await site.market.read(cast.pia, `/v1/files/${sha256Hex(buffer)}`);
    expect(asset.event).toBe('Away match');
    expect(link.counts.drops).toBe(2);
    expect(link.counts.sentBytes / buffer.length).toBeLessThan(1.2);
  });
});
