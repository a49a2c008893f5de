import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import type { Asset } from '../../protocol/asset';
import { sha256Hex } from '../../protocol/hashing';
import { describeBrowser, expectSound, useSite } from '../support/browser';
import { exifTool } from '../support/exiftool';
import { success, type User } from '../support/http';
import {
  exifSegment,
  gpsField,
  IIM,
  iimSegment,
  signatureSegment,
  withSegments,
} from '../support/photo-files';
import { describeWithPhotos, drawPhoto, samplePhoto } from '../support/photos';
import { until } from '../support/wait';

const HOSTILE = '<img src=x onerror=alert(1)>';

const button = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true });
const row = (page: Page, name: string) => page.getByRole('listitem', { name, exact: true });
const sees = (within: Page | Locator, text: string) => within.getByText(text).first().waitFor();
const figures = (page: Page) => page.locator('.figures dd').allTextContents();

async function photo(name: string, caption = name) {
  const buffer = withSegments(await drawPhoto(name), iimSegment([IIM.caption, caption]));
  return { name, mimeType: 'image/jpeg', buffer };
}

async function setTerms(page: Page): Promise<void> {
  await page.getByRole('checkbox', { name: 'sport', exact: true }).check();
  await page.getByLabel('Editorial').fill('40');
}

const warnsOnLeaving = (page: Page) =>
  page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })));

describeBrowser("the photographer's views", () => {
  const site = useSite();
  let pia: User;
  beforeEach(async () => {
    pia = await site.market.register('photographer');
  });

  const portfolio = async (): Promise<Asset[]> =>
    (await site.market.read(pia, `/v1/assets?photographer=${pia.account}`)).items;
  const publishPhoto = async (caption: string, form = {}) =>
    site.market.publish(pia, { file: await drawPhoto(pia.account + caption), caption, ...form });

  test('files are sent once, captioned, and published together after a look elsewhere', async () => {
    const page = await site.open(pia, '/upload');
    let sent = 0;
    page.on('request', (request) => {
      if (request.headers()['content-type']?.includes('offset+octet-stream')) sent++;
    });
    const files = [await photo('a.jpg', 'A goal'), await photo(`${HOSTILE}.jpg`, HOSTILE)];
    const choosing = page.waitForEvent('filechooser');
    await button(page, 'Choose files').press('Enter');
    await (await choosing).setFiles(files);
    await button(page, 'Publish 2 files').click();
    await sees(page, 'Choose at least one topic.');

    expect(await page.getByLabel(`Caption of ${HOSTILE}.jpg`).inputValue()).toBe(HOSTILE);
    await row(page, 'a.jpg').locator('img').waitFor();
    await page.getByLabel('Caption of a.jpg').fill('A late goal');
    await setTerms(page);
    await page.getByLabel('Embargo until').fill('2099-01-01T12:00');
    await page.getByRole('link', { name: 'Sales' }).click();
    await sees(page, 'No sales in');
    expect(await warnsOnLeaving(page)).toBe(true);
    await page.goBack();
    await button(page, 'Publish 2 files').dblclick();
    await sees(page, '2 published');

    const assets = await portfolio();
    expect(assets.map(({ caption }) => caption).sort()).toEqual([HOSTILE, 'A late goal']);
    for (const asset of assets) {
      expect(asset).toMatchObject({
        topics: ['sport'],
        prices: { editorial: 40, commercial: null },
        embargo: '2099-01-01T12:00:00.000Z',
      });
    }
    expect(sent).toBe(2);
    expect(await warnsOnLeaving(page)).toBe(false);
  });

  test('each file fails alone, and only what failed is tried again', async () => {
    const [old, cut, good] = await Promise.all([
      photo('old.jpg'),
      photo('cut.jpg'),
      photo('good.jpg'),
    ]);
    await site.market.publish(pia, { file: old.buffer });
    const page = await site.open(pia, '/upload');
    const input = page.locator('input[type=file]');
    await page.route('**/v1/tus', (route) => route.abort());
    await input.setInputFiles(cut);
    await sees(row(page, 'cut.jpg'), 'cut off');
    await page.unroute('**/v1/tus');
    await input.setInputFiles([
      old,
      good,
      { ...good, name: 'copy.jpg' },
      { ...good, name: 'half.jpg', buffer: good.buffer.subarray(0, good.buffer.length >> 1) },
    ]);
    await page.evaluate(() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(['Dear desk, no picture today.'], 'notes.txt'));
      dispatchEvent(new DragEvent('drop', { dataTransfer }));
    });
    await sees(page, '1 ready, 2 left out, 3 failed');
    await sees(row(page, 'old.jpg'), 'Already published');
    await sees(row(page, 'half.jpg'), 'truncated');
    await expectSound(page, 'upload-errors');

    await button(page, 'Upload as a plain file').click();
    await button(page, 'Retry 1 file').click();
    await setTerms(page);
    await page.route('**/v1/assets', (route) => route.fetch().then(() => route.abort()));
    await button(page, 'Publish 3 files').click();
    await button(page, 'Retry 3 files').waitFor();
    await page.unroute('**/v1/assets');
    await button(page, 'Retry 3 files').click();
    await sees(page, '3 published, 2 left out, 1 failed');
    const kinds = (await portfolio()).map(({ kind }) => kind);
    expect(kinds.sort()).toEqual(['file', 'photo', 'photo', 'photo']);
  });

  test('a dropped folder gives its files at any depth, but not its hidden ones', async () => {
    const folder = await mkdtemp(join(tmpdir(), 'hps-shoot-'));
    try {
      await mkdir(join(folder, 'card'));
      for (const name of ['one.jpg', 'card/two.jpg', '.hidden.jpg']) {
        await writeFile(join(folder, name), await drawPhoto(name));
      }
      const page = await site.open(pia, '/upload');
      await page.getByRole('checkbox').first().waitFor();
      const devTools = await page.context().newCDPSession(page);
      const data = { items: [], files: [folder], dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
        await devTools.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data });
      }
      await sees(page, '2 files: 2 ready');
    } finally {
      await rm(folder, { recursive: true });
    }
  });

  test('the owner corrects, replaces, withdraws and kills', async () => {
    const asset = await publishPhoto('Before', {
      embargo: '2099-01-01T12:00:30Z',
      keywords: ['a, b', 'c'],
    });
    const cal = await site.market.customerWith(50);
    await success(site.market.order(cal, asset));
    const page = await site.open(pia, `/assets/${asset.id}`);
    const dialog = page.getByRole('dialog');

    await button(page, 'Correct').click();
    await dialog.getByRole('checkbox', { checked: true }).waitFor();
    await button(dialog, 'Save new version').click();
    await sees(dialog, 'You have not changed anything.');
    await dialog.getByLabel('Caption').fill(HOSTILE);
    await dialog.getByLabel('Commercial').fill('200');
    await dialog.getByLabel('Reason').fill('Wrong name');
    await expectSound(page, 'correct');
    const patch = page.waitForRequest((request) => request.method() === 'PATCH');
    await button(dialog, 'Save new version').click();
    expect((await patch).postDataJSON()).toEqual({
      basedOn: 1,
      caption: HOSTILE,
      prices: { commercial: 200 },
      reason: 'Wrong name',
    });
    await sees(page, 'Version 2 has these changes.');

    await button(page, 'Replace file').click();
    await dialog.getByLabel('New file').setInputFiles(await photo('better.jpg'));
    await button(dialog, 'Replace').click();
    await sees(page, 'Version 3 has this file.');

    await button(page, 'Withdraw').click();
    await button(dialog, 'Take off sale').click();
    await button(page, 'Withdraw').waitFor({ state: 'detached' });

    await button(page, 'Kill').click();
    await dialog.getByLabel('Reason').fill('Staged');
    await sees(dialog, 'This refunds 1 licence');
    await expectSound(page, 'kill');
    await button(dialog, 'Kill and refund').click();
    await button(page, 'Kill').waitFor({ state: 'detached' });
    expect(await site.market.balance(cal)).toBe(50);
    expect(await site.market.read(pia, `/v1/assets/${asset.id}`)).toMatchObject({
      version: 5,
      status: 'killed',
      fileName: 'better.jpg',
    });
  });

  test('an admin can only kill', async () => {
    const asset = await publishPhoto('Stolen');
    const page = await site.open(site.market.admin, `/assets/${asset.id}`);
    await button(page, 'Kill').click();
    expect(await button(page, 'Correct').count()).toBe(0);
    await page.getByRole('dialog').getByLabel('Reason').fill('Not hers');
    await sees(page, 'nothing is refunded');
    await button(page, 'Kill and refund').click();
    await sees(page, 'Its licence holders are told');
  });

  test('a customer asks and proposes, and the photographer grants, approves and takes back', async () => {
    const asset = await publishPhoto('Anna Berg scores in the final.');
    const theirs = await site.open(await site.market.register('customer'), `/assets/${asset.id}`);
    await button(theirs, 'Ask to edit the caption').click();
    await theirs.getByRole('dialog').getByLabel('Note').fill(HOSTILE);
    await button(theirs, 'Send request').click();
    await sees(theirs, 'is waiting for the photographer');

    const hers = await site.open(pia, '/edits');
    await sees(hers, HOSTILE);
    await button(hers, 'Grant').dblclick();
    await button(hers, 'Take back the right').waitFor();

    await theirs.goto('/edits');
    await button(theirs, 'Propose a caption').click();
    const caption = `Anna Borg scores. ${HOSTILE}`;
    await theirs.getByRole('textbox', { name: 'Caption' }).fill(caption);
    await button(theirs, 'Send proposal').click();
    await button(theirs, 'Change proposal').waitFor();

    await hers.reload();
    await sees(hers, caption);
    expect((await hers.locator('mark').allTextContents()).join(' ')).toBe(
      `Berg scores in the final. Borg scores. ${HOSTILE}`,
    );
    await expectSound(hers, 'edits');
    await button(hers, 'Approve').click();
    await sees(hers, 'The last proposal was approved.');
    expect((await site.market.read(pia, `/v1/assets/${asset.id}`)).caption).toBe(caption);
    await button(hers, 'Take back the right').click();
    await sees(hers, 'Declined');
  });

  test('sales count the refunds that she paid, and not those that she got', async () => {
    const { market } = site;
    const kill = (owner: User, { id }: Asset) =>
      success(market.post(owner, `/v1/assets/${id}/kill`, { reason: 'Wrong' }));
    const kept = await publishPhoto('Kept', { editorial: 300 });
    const killed = await publishPhoto(HOSTILE, { editorial: 100 });
    const cal = await market.customerWith(400);
    for (const asset of [kept, killed]) await success(market.order(cal, asset));
    await kill(pia, killed);
    const other = await market.register('photographer');
    const bought = await market.publish(other);
    await success(market.order(pia, bought));
    await kill(other, bought);
    const net = await market.balance(pia);

    const page = await site.open(pia, '/sales');
    await page.getByRole('img', { name: new RegExp(`per day.*: ${net} coins`) }).waitFor();
    expect(await figures(page)).toEqual([net, 2, 400, -100, net - 300].map(String));
    await page.getByRole('table', { name: 'Best sellers' }).scrollIntoViewIfNeeded();
    await sees(page, HOSTILE);
    await expectSound(page, 'sales');
    await page.getByRole('link', { name: 'Previous month' }).click();
    await sees(page, 'No sales in');
  });

  test('a payout is asked for once although its reply is lost, and is cancelled', async () => {
    await site.market.mint(pia, 100);
    const page = await site.open(pia, '/payouts');
    await button(page, 'Ask for a payout').click();
    await page.getByLabel('Coins').fill('101');
    await button(page, 'Ask').click();
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await page.route('**/v1/payouts', (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await page.getByLabel('Coins').fill('30');
    await button(page, 'Ask').dblclick();
    await sees(page.getByRole('table'), 'Pending');
    expect(await figures(page)).toEqual(['70 coins', '30 coins', '0 coins']);
    await expectSound(page, 'payouts');
    await button(page, 'Cancel').click();
    await sees(page.getByRole('table'), 'Cancelled');
    await sees(page.getByRole('banner'), '100 coins');
  });

  test('a position goes unless she keeps it, and an encoding is named once', async () => {
    const page = await site.open(pia, '/upload');
    const located = async (name: string, ...more: Buffer[]) => ({
      name,
      mimeType: 'image/jpeg',
      buffer: withSegments(await drawPhoto(pia.account + name), exifSegment(gpsField()), ...more),
    });
    const plain = await located('plain.jpg', iimSegment([IIM.byline, 'Micha\xb3']));
    const signed = await located('signed.jpg', signatureSegment());
    await page.locator('input[type=file]').setInputFiles([plain, signed]);
    await sees(row(page, 'plain.jpg'), 'Creator "Micha³"');
    await sees(row(page, 'signed.jpg'), 'would break its Content Credentials');
    await expectSound(page, 'upload-choices');

    await button(page, 'Keep the position').click();
    await page.getByLabel('Text encoding').selectOption('windows-1250');
    await sees(row(page, 'plain.jpg'), 'Michał');
    await setTerms(page);
    await button(page, 'Publish 2 files').click();
    await sees(page, '2 published');

    const byName = Object.fromEntries((await portfolio()).map((one) => [one.fileName, one]));
    expect(byName['signed.jpg'].sha256).toBe(sha256Hex(signed.buffer));
    expect(byName['plain.jpg'].bytes).toBeLessThan(plain.buffer.length);
    await page.reload();
    expect(await page.getByLabel('Text encoding').inputValue()).toBe('windows-1250');
  });

  test('details are corrected, a generated picture says so, and a download has the caption', async () => {
    const { id } = await publishPhoto('Berg');
    const page = await site.open(pia, `/assets/${id}`);
    await button(page, 'Correct').click();
    await page.getByLabel('Caption').fill('Borg');
    await page.getByText('Event, place and people').click();
    await page.getByLabel('City').fill('Oslo');
    await page.getByLabel('People').fill('Anna Borg\nLi Wei');
    await page.getByLabel('Source type').selectOption('trainedAlgorithmicMedia');
    await expectSound(page, 'correct-details');
    await button(page, 'Save new version').click();
    await sees(page, 'Marked as: AI-generated');
    await sees(page, 'Anna Borg, Li Wei');
    await expectSound(page, 'generated');

    const downloading = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download' }).click();
    const tags = await exifTool(await (await downloading).path());
    expect(tags).toMatchObject({ 'IPTC:Caption-Abstract': 'Borg', 'IPTC:City': 'Oslo' });
    await page.getByRole('link', { name: 'All pictures' }).click();
    await sees(page.getByRole('list', { name: 'Pictures' }), 'AI-generated');
  });

  test('a file that cannot carry its caption is downloaded with a sidecar', async () => {
    const { id } = await site.market.publish(pia, { fileName: 'story.txt', caption: 'Borg' });
    const page = await site.open(pia, `/assets/${id}`);
    const saved: string[] = [];
    page.on('download', (download) => saved.push(download.suggestedFilename()));

    await page.getByRole('link', { name: 'Download' }).click();

    await until(() => saved.length === 2);
    expect(saved.sort()).toEqual(['story.txt', 'story.xmp']);
    await sees(page, 'cannot be changed');
    await expectSound(page, 'sidecar');
  });

  describeWithPhotos('with real photos', () => {
    test('captions and warnings are shown before anything is published', async () => {
      const page = await site.open(pia, '/upload');
      await page.getByRole('checkbox').first().waitFor();
      await expectSound(page, 'upload-empty');
      const names = [
        'press-handout-navy.jpg',
        'gps-captioned.jpg',
        'orientation-6.jpg',
        '16-bit.tiff',
      ];
      await page.locator('input[type=file]').setInputFiles(names.map(samplePhoto));
      await button(page, 'Publish 4 files').waitFor();
      await sees(row(page, 'gps-captioned.jpg'), 'GPS position');
      await row(page, 'orientation-6.jpg').locator('img').waitFor();
      expect(await page.getByLabel('Caption of press-handout-navy.jpg').inputValue()).not.toBe('');
      await expectSound(page, 'upload');
      expect(await portfolio()).toEqual([]);
    });
  });
});
