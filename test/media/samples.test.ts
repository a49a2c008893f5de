import { readFile } from 'node:fs/promises';
import sharp from 'sharp';
import { AssetText } from '../../protocol/asset';
import { bytes, useScratchFiles } from '../support/photo-files';
import { describeWithPhotos, sampleManifest, samplePhoto } from '../support/photos';
import { inspectPhoto, renderPreviews } from '../../media';
import { decodeScaled } from '../../media/decode';
import { probePhoto } from '../../media/probe';

const save = useScratchFiles();
const ATTRIBUTION = { credit: 'Pia', creator: null, copyright: null };

describeWithPhotos('The sample photos', () => {
  describe.each(sampleManifest().filter((sample) => sample.expect.format !== 'dng'))(
    '$file',
    ({ file, expect: expected }) => {
      test("gives its manifest's answer", async () => {
        const { text, ...facts } = await inspectPhoto(samplePhoto(file));

        expect({ ...facts, ...AssetText.parse(text) }).toMatchObject({ ...expected, warnings: [] });
      });

      test('gets a preview of its shape, without GPS', async () => {
        const { preview } = await renderPreviews(samplePhoto(file), ATTRIBUTION);

        const facts = await inspectPhoto(await save(preview));
        const scale = Math.min(1, 1200 / Math.max(expected.width, expected.height));
        expect(facts).toMatchObject({ format: 'jpeg', hasGps: false });
        expect(Math.abs(facts.width - expected.width * scale)).toBeLessThan(1);
        expect(Math.abs(facts.height - expected.height * scale)).toBeLessThan(1);
      });

      test('is refused when its end is missing', async () => {
        const whole = await readFile(samplePhoto(file));
        const path = await save(whole.subarray(0, Math.floor(whole.length * 0.8)));

        await expect(renderPreviews(path, ATTRIBUTION)).rejects.toMatchObject({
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
    const { photo } = await probePhoto(await save(bytes(heic, 'a video of the moment')));
    const colourfulness = async (iccProfile: Buffer | undefined) => {
      const { data, width, height } = await decodeScaled({ ...photo, iccProfile }, 100);
      const image = sharp(data, { raw: { width, height, channels: 3 } });
      const lch = await image.toColourspace('lch').raw().toBuffer();
      return lch.reduce((sum, value, index) => (index % 3 === 1 ? sum + value : sum), 0);
    };

    // Display P3 values that are mistaken for sRGB look duller.
    expect(await colourfulness(photo.iccProfile)).toBeGreaterThan(await colourfulness(undefined));
  });

  test('a HEIC whose pixels are wiped is refused', async () => {
    const heic = await readFile(samplePhoto('iphone-display-p3.heic'));
    const path = await save(heic.fill(0xff, 20_000));

    await expect(renderPreviews(path, ATTRIBUTION)).rejects.toMatchObject({
      code: 'invalid_image',
    });
  });
});
