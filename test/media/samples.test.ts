import { readFile } from 'node:fs/promises';
import sharp from 'sharp';
import { AssetText } from '../../protocol/asset';
import { runExifTool } from '../support/exiftool';
import { bytes, useScratchFiles } from '../support/photo-files';
import { describeWithPhotos, sampleManifest, samplePhoto } from '../support/photos';
import { hashPicture, inspectPhoto, renderPreviews } from '../../media';
import { decodeScaled } from '../../media/decode';

const save = useScratchFiles();
const ATTRIBUTION = { credit: 'Pia', creator: null, copyright: null };

const guessed = { warnings: [expect.stringContaining('read as Western European')] };
const fromIim = expect.stringContaining('IIM)');

/** Where the manifest's README allows a better answer than the one that it lists. */
const FULLER = {
  'press-handout-navy.jpg': { takenAt: '2008-06-04T12:51:32-05:00' },
  'conflict-xmp-iim-exif.jpg': { caption: fromIim, creator: fromIim, copyright: fromIim },
  'gps-captioned.jpg': { takenAt: '2022-01-10T15:15:44-04:00' },
  'iim-only-latin1.jpg': guessed,
  'iim-latin1-in-png.png': guessed,
};

const PICTURE_HASH = ['-s3', '-api', 'ImageHashType=SHA256', '-ImageDataHash'];

const render = async (path: string) =>
  renderPreviews((await inspectPhoto(path)).photo, ATTRIBUTION);

describeWithPhotos('The sample photos', () => {
  test("a progressive JPEG's picture hash covers its last scan, and nothing after its end", async () => {
    const jpeg = await readFile(samplePhoto('press-handout-progressive.jpg'));
    const changed = Buffer.from(jpeg);
    changed[jpeg.length - 9] ^= 1;
    const hashOf = async (content: Buffer) => hashPicture(await save(content));
    expect(await hashOf(Buffer.concat([jpeg, jpeg]))).toBe(await hashOf(jpeg));
    expect(await hashOf(changed)).not.toBe(await hashOf(jpeg));
  });

  // Of a progressive one, ExifTool leaves out the end of each scan that a table follows.
  test.each(sampleManifest().filter(({ file }) => /(?<!progressive)\.jpg$/.test(file)))(
    '$file has the picture hash that ExifTool gives it',
    async ({ file }) => {
      const path = samplePhoto(file);
      expect(await hashPicture(path)).toBe((await runExifTool(...PICTURE_HASH, path)).trim());
    },
  );

  describe.each(sampleManifest().filter((sample) => sample.expect.format !== 'dng'))(
    '$file',
    ({ file, expect: listed }) => {
      const expected = { ...listed, warnings: [], ...FULLER[file] };

      test("gives its manifest's answer", async () => {
        const { text, photo, ...facts } = await inspectPhoto(samplePhoto(file));

        expect({ ...facts, ...photo, ...AssetText.parse(text) }).toMatchObject(expected);
      });

      test('gets a preview of its shape, without GPS', async () => {
        const { preview } = await render(samplePhoto(file));

        const { photo: facts, hasGps } = await inspectPhoto(await save(preview));
        const scale = Math.min(1, 1200 / Math.max(expected.width, expected.height));
        expect([facts.format, hasGps]).toEqual(['jpeg', false]);
        expect(Math.abs(facts.width - expected.width * scale)).toBeLessThan(1);
        expect(Math.abs(facts.height - expected.height * scale)).toBeLessThan(1);
      });

      test('is refused when its end is missing', async () => {
        const whole = await readFile(samplePhoto(file));
        const path = await save(whole.subarray(0, Math.floor(whole.length * 0.8)));

        await expect(render(path)).rejects.toMatchObject({
          code: 'invalid_image',
        });
      });
    },
  );

  test('camera raw is refused with advice', async () => {
    await expect(inspectPhoto(samplePhoto('raw-pixel7.dng'))).rejects.toMatchObject({
      code: 'unsupported_media',
      detail: expect.stringMatching(/camera raw.*export a JPEG.*kind=file/),
    });
  });

  test('a press handout gives its credit and instructions', async () => {
    const { text } = await inspectPhoto(samplePhoto('press-handout-navy.jpg'));

    expect(text.credit).toBe('U.S. Navy');
    expect(text.instructions).toMatch(/^Released\/Distributed by Navy Visual News Service/);
  });

  test("a HEIC's colours are converted from its profile, and a trailer does no harm", async () => {
    const heic = await readFile(samplePhoto('iphone-display-p3.heic'));
    const colourfulness = async (file: Buffer) => {
      const { photo } = await inspectPhoto(await save(bytes(file, 'a video of the moment')));
      const { data, width, height } = await decodeScaled(photo, 100);
      const image = sharp(data, { raw: { width, height, channels: 3 } });
      const lch = await image.toColourspace('lch').raw().toBuffer();
      return lch.reduce((sum, value, index) => (index % 3 === 1 ? sum + value : sum), 0);
    };

    // Display P3 values that are mistaken for sRGB look duller.
    const withoutProfile = bytes(heic.toString('latin1').replaceAll('acsp', 'none'));
    expect(await colourfulness(heic)).toBeGreaterThan(await colourfulness(withoutProfile));
  });

  test('a HEIC whose pixels are wiped is refused', async () => {
    const heic = await readFile(samplePhoto('iphone-display-p3.heic'));
    const path = await save(heic.fill(0xff, 20_000));

    await expect(render(path)).rejects.toMatchObject({
      code: 'invalid_image',
    });
  });
});
