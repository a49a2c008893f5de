import sharp, { type Sharp } from 'sharp';
import { exifTool } from '../support/exiftool';
import { useScratchFiles } from '../support/photo-files';
import { drawPhoto } from '../support/photos';
import { type Attribution, inspectPhoto, renderPreviews } from '../../media';

const save = useScratchFiles();
const PIA = { credit: 'Pia Lind', creator: null, copyright: null };

const render = async (photo: Buffer, attribution: Partial<Attribution> = {}) =>
  renderPreviews((await inspectPhoto(await save(photo))).photo, { ...PIA, ...attribution });

async function bothSizes(...args: Parameters<typeof render>) {
  const { preview, thumbnail } = await render(...args);
  return [preview, thumbnail];
}

const plain = (background: string, width = 600, height = 400, channels: 3 | 4 = 3) =>
  sharp({ create: { width, height, channels, background } });

const pixelsOf = (jpeg: Buffer) => sharp(jpeg, { ignoreIcc: true }).raw().toBuffer();

async function expectTopLeft(jpeg: Buffer, colour: number[], tolerance = 6) {
  const pixel = [...(await pixelsOf(jpeg)).subarray(0, 3)];
  const errors = pixel.map((value, channel) => Math.abs(value - colour[channel]!));
  expect(Math.max(...errors)).toBeLessThanOrEqual(tolerance);
}

/** The share of a grey picture that the watermark visibly changes. */
async function markedShare(jpeg: Buffer, level: number) {
  const pixels = await pixelsOf(jpeg);
  return pixels.filter((value) => Math.abs(value - level) > 30).length / pixels.length;
}

test.each([
  [3000, 2000, '1200x800', '400x267'],
  [1000, 2000, '600x1200', '200x400'],
  [800, 600, '800x600', '400x300'],
  [1, 1, '1x1', '1x1'],
  [6000, 2, '1200x1', '400x1'],
  [2, 6000, '1x1200', '1x400'],
])('%i × %i pixels give %s and %s', async (width, height, ...sizes) => {
  const { preview, thumbnail } = await render(await drawPhoto(1, { width, height }));

  const headers = await Promise.all([preview, thumbnail].map((jpeg) => sharp(jpeg).metadata()));
  expect(headers.map((header) => `${header.width}x${header.height}`)).toEqual(sizes);
  expect(headers.map((header) => header.format)).toEqual(['jpeg', 'jpeg']);
});

describe('orientation', () => {
  const redCorner = (gravity: string, width: number, height: number) =>
    plain('blue', width, height).composite([
      { input: { create: { width: 300, height: 300, channels: 3, background: 'red' } }, gravity },
    ]);

  test.each([
    // Orientation, the stored corner that belongs at the top left, the preview's width.
    [1, 'northwest', 900],
    [2, 'northeast', 900],
    [3, 'southeast', 900],
    [4, 'southwest', 900],
    [5, 'northwest', 600],
    [6, 'southwest', 600],
    [7, 'southeast', 600],
    [8, 'northeast', 600],
  ])('%i is undone', async (orientation, corner, width) => {
    const photo = await redCorner(corner, 900, 600).withMetadata({ orientation }).jpeg().toBuffer();

    const { preview } = await render(photo);

    await expectTopLeft(preview, [255, 0, 0]);
    expect(await sharp(preview).metadata()).toMatchObject({ width, orientation: 1 });
  });

  test('is undone in a large TIFF', async () => {
    const photo = await redCorner('southwest', 7200, 4200)
      .withMetadata({ orientation: 6 })
      .tiff({ compression: 'packbits' })
      .toBuffer();

    const { preview } = await render(photo);

    await expectTopLeft(preview, [255, 0, 0]);
    expect(await sharp(preview).metadata()).toMatchObject({ width: 700, height: 1200 });
  });
});

test.each<[string, () => Sharp, number[], number?]>([
  ['Display P3', () => plain('#c83c28').withIccProfile('p3').jpeg(), [200, 60, 40]],
  ['16 bits', () => plain('#c83c28').toColourspace('rgb16').png(), [200, 60, 40]],
  ['CMYK', () => plain('#c83c28').withIccProfile('cmyk').jpeg(), [200, 60, 40], 15],
  ['grey', () => plain('#808080').toColourspace('b-w').png(), [128, 128, 128]],
  ['transparency', () => plain('#00000000', 600, 400, 4).png(), [255, 255, 255]],
  [
    'transparent grey',
    () => plain('#00000000', 60, 40, 4).toColourspace('grey16').png(),
    [255, 255, 255],
  ],
])('%s becomes plain sRGB', async (_, draw, colour, tolerance = 6) => {
  const { preview } = await render(await draw().toBuffer());

  expect(await sharp(preview).metadata()).toMatchObject({ space: 'srgb', channels: 3 });
  await expectTopLeft(preview, colour, tolerance);
});

describe('the watermark', () => {
  test.each([0, 128, 255])('shows on grey %i and leaves most of it alone', async (level) => {
    const photo = await plain(`rgb(${level},${level},${level})`, 1500, 1000).png().toBuffer();

    for (const jpeg of await bothSizes(photo)) {
      expect(await markedShare(jpeg, level)).toBeGreaterThan(0.001);
      expect(await markedShare(jpeg, level)).toBeLessThan(0.05);
    }
  });

  test('draws markup as text', async () => {
    const photo = await plain('black').png().toBuffer();
    const inkOf = async (credit: string) =>
      markedShare((await render(photo, { credit })).preview, 0);

    expect(await inkOf('<b>Pia</b>')).toBeGreaterThan(2 * (await inkOf('Pia')));
  });

  test.each(['', ' \u200b', '\u3164', 'A & <B', '\0\ud800', '山田 太郎', 'שלום', 'W'.repeat(500)])(
    'is drawn for the credit %j',
    async (credit) => {
      const { preview } = await render(await plain('black').png().toBuffer(), { credit });

      expect(await markedShare(preview, 0)).toBeGreaterThan(0);
    },
  );
});

test("previews carry the attribution and nothing of the original's metadata", async () => {
  const photo = await sharp(await drawPhoto(1))
    .withExif({ IFD0: { ImageDescription: 'At home' }, IFD3: { GPSLatitude: '51/1 0/1 0/1' } })
    .toBuffer();
  const attribution = { credit: 'A & <B>', creator: 'Pia (staff)', copyright: '© 2024 "山田"' };
  expect(await inspectPhoto(await save(photo))).toMatchObject({ hasGps: true });

  for (const jpeg of await bothSizes(photo, attribution)) {
    expect(await inspectPhoto(await save(jpeg))).toMatchObject({
      hasGps: false,
      text: { ...attribution, caption: null },
    });
    expect(await exifTool(await save(jpeg))).toMatchObject({ 'IFD0:Artist': 'Pia (staff)' });
  }
});

test('a file that is replaced under the same name is read afresh', async () => {
  const path = await save(await plain('red').webp().toBuffer());
  const { photo } = await inspectPhoto(path);
  await renderPreviews(photo, PIA);
  await plain('blue').webp().toFile(path);

  await expectTopLeft((await renderPreviews(photo, PIA)).preview, [0, 0, 255]);
});
