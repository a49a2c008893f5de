import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { inspectPhoto, renderPreviews } from '../../media';
import { numberField, TYPE, writeTiff } from '../../media/containers/tiff-fields';
import { undrawable } from '../../media/fonts';
import { expectRefusal, useGateway } from '../http/fixture';
import { success, type User } from '../support/http';
import {
  asciiField,
  exifSegment,
  TAG,
  useScratchFiles,
  withSegments,
  xmpSegment,
} from '../support/photo-files';
import { drawPhoto } from '../support/photos';
import { announceSkip } from '../support/programs';
import samples from '../support/samples-notice';

const market = useGateway();
const save = useScratchFiles();
let pia: User;
beforeAll(async () => void (pia = await market.register('photographer')));

const PIA = { credit: 'Pia', creator: null, copyright: null, digitalSourceType: null };
const previewOf = async (file: Buffer, marks = {}) =>
  (await renderPreviews((await inspectPhoto(await save(file))).photo, { ...PIA, ...marks }))
    .preview;
const pixelsOf = (jpeg: Buffer) => sharp(jpeg).raw().toBuffer();

async function expectColour(jpeg: Buffer, colour: number[], left = 10) {
  const pixel = await sharp(jpeg).extract({ left, top: 10, width: 1, height: 1 }).raw().toBuffer();
  expect(Math.max(...colour.map((value, at) => Math.abs(value - pixel[at])))).toBeLessThanOrEqual(
    5,
  );
}

const found = async (query: string) =>
  (await market.read(pia, `/v1/assets?${query}`)).items.map(({ id }) => id);

describe('colour', () => {
  const red = () =>
    sharp({ create: { width: 64, height: 64, channels: 3, background: '#d02020' } }).jpeg();
  const dcf = (index: string, space: number) =>
    exifSegment({
      tag: TAG.exifDirectory,
      fields: [
        numberField(TAG.colourSpace, space),
        { tag: TAG.interopDirectory, fields: [asciiField(1, index)] },
      ],
    });

  test.each([
    ['R03', 0xffff, [242, 26, 27]],
    ['R98', 2, [242, 26, 27]],
    ['R98', 1, [208, 32, 32]],
  ])('EXIF with the index %s and the space %i gives %j', async (index, space, colour) => {
    await expectColour(
      await previewOf(withSegments(await red().toBuffer(), dcf(index, space))),
      colour,
    );
  });

  test('a profile wins over EXIF', async () => {
    const file = withSegments(await red().withIccProfile('srgb').toBuffer(), dcf('R03', 0xffff));
    await expectColour(await previewOf(file), [208, 32, 32]);
  });

  /** A TIFF whose every pixel has these samples, the last of which are extra. */
  function tiff(photometric: number, pixel: number[], extras: number[]) {
    const data = Buffer.alloc(200 * 200 * pixel.length, Buffer.from(pixel));
    const numbers = { width: 200, height: 200, bitsPerSample: 8, compression: 1, photometric };
    const strip = { stripOffsets: 8, samplesPerPixel: pixel.length, stripByteCounts: data.length };
    const fields = Object.entries({ ...numbers, ...strip }).map(([name, value]) =>
      numberField(TAG[name], value),
    );
    const value = Buffer.from(extras.flatMap((kind) => [kind, 0]));
    return writeTiff([...fields, { tag: TAG.extraSamples, type: TYPE.short, value }], { data });
  }

  test.each([
    ['RGB with a selection', tiff(2, [200, 30, 30, 0], [0]), [200, 30, 30]],
    ['RGB with three selections', tiff(2, [200, 30, 30, 0, 9, 0], [0, 0, 0]), [200, 30, 30]],
    ['grey with a selection', tiff(1, [90, 0], [0]), [90, 90, 90]],
    ['RGB that is transparent', tiff(2, [200, 30, 30, 0], [2]), [255, 255, 255]],
  ])('a TIFF in %s', async (_, file, colour) => {
    await expectColour(await previewOf(file), colour);
  });

  test('a TIFF in CMYK looks the same with two selections as with an opaque alpha', async () => {
    const [red, green, blue] = await pixelsOf(await previewOf(tiff(5, [0, 255, 255, 0, 255], [2])));
    expect([red > 200, green < 80]).toEqual([true, true]);
    await expectColour(await previewOf(tiff(5, [0, 255, 255, 0, 0, 0], [0, 0])), [
      red,
      green,
      blue,
    ]);
  });

  test('a TIFF with too many channels is refused for them', async () => {
    const file = tiff(2, Array(12).fill(0), Array(9).fill(0));
    await expect(previewOf(file)).rejects.toThrow(/12 channels.*saved selections/);
  });
});

describe('the watermark', () => {
  test('has the letters of Chinese and Japanese', async () => {
    expect(await undrawable('新华社 臺灣 山田たろうタロウ、Юля')).toEqual([]);
    const photo = await drawPhoto(1);
    const [own, fallback] = [
      await previewOf(photo, { credit: '山田' }),
      await previewOf(photo, { credit: '' }),
    ];
    expect((await pixelsOf(own)).equals(await pixelsOf(fallback))).toBe(false);
  });

  test('is never boxes: a name that no font has gives way, and a sign is left out', async () => {
    const photo = await drawPhoto(1);
    const drawn = async (credit: string) => pixelsOf(await previewOf(photo, { credit }));
    expect((await drawn('Pia \u{323af}')).equals(await drawn(''))).toBe(true);
    expect((await drawn('Pia\u0379')).equals(await drawn('Pia'))).toBe(true);
  });
});

describe('the details', () => {
  const DETAILS = {
    ...{
      event: 'Cup final',
      location: 'Ullevaal',
      city: 'Oslo',
      state: 'Viken',
      country: 'Norway',
    },
    ...{ people: ['Anna Borg', 'Li Wei'], jobId: 'NTB-17' },
  };

  test('are given, searched, filtered and corrected, and reach ninjs', async () => {
    const asset = await market.publish(pia, {
      ...DETAILS,
      digitalSourceType: 'TrainedAlgorithmicMedia',
    });
    await market.publish(pia, { caption: 'Nothing of the kind' });
    const filter =
      'event = "cup final" AND city = OSLO AND person = "Li Wei" AND source = generated';
    const feed = () => market.read(pia, `/v1/feed?format=ninjs&filter=${filter}`);

    expect(asset).toMatchObject({ ...DETAILS, digitalSourceType: 'trainedAlgorithmicMedia' });
    for (const query of [
      'q=Ullevaal+Borg+NTB17',
      'event=CUP+final',
      'person=Anna+Borg&job=ntb-17',
      'source=generated',
    ]) {
      expect([query, await found(query)]).toEqual([query, [asset.id]]);
    }
    expect(await found('event=cup')).toEqual([]);
    expect((await feed()).items).toMatchObject([
      {
        events: [{ name: 'Cup final' }],
        people: [{ name: 'Anna Borg' }, { name: 'Li Wei' }],
        places: expect.arrayContaining([{ name: 'Oslo', rel: 'city' }]),
        digitalSourceType: {
          name: 'AI-generated',
          uri: expect.stringMatching(/trainedAlgorithmicMedia$/),
        },
        altIds: expect.arrayContaining([{ role: 'hyperpubsub:jobId', value: 'NTB-17' }]),
      },
    ]);

    const json = { city: 'Bergen', event: null };
    const next = await success(
      market.call('PATCH', `/v1/assets/${asset.id}`, { token: pia.token, json }),
    );
    expect(next).toMatchObject({
      ...DETAILS,
      ...json,
      digitalSourceType: 'trainedAlgorithmicMedia',
    });
    expect([await found('city=bergen'), await found('city=oslo')]).toEqual([[asset.id], []]);
  });

  test("a generated picture's preview says so", async () => {
    const marked = xmpSegment(
      '',
      'ext:DigitalSourceType="http://cv.iptc.org/newscodes/digitalsourcetype/compositeSynthetic"',
    );
    const photo = await drawPhoto('generated');
    const previews = [];
    for (const file of [photo, withSegments(photo, marked)]) {
      previews.push(
        (await market.get(pia, `/v1/assets/${(await market.publish(pia, { file })).id}/preview`))
          .bytes,
      );
    }

    expect((await pixelsOf(previews[0])).equals(await pixelsOf(previews[1]))).toBe(false);
    expect((await inspectPhoto(await save(previews[1]))).text.digitalSourceType).toBe(
      'compositeSynthetic',
    );
  });
});

test.each([
  { takenAt: '2027-02-29' },
  { takenAt: '2027-04-31T10:00:00Z' },
  { takenAt: '2027-01-31T10:00+25:00' },
  { embargo: '2027-02-30T10:00:00Z' },
])('%j does not exist, and is refused', async (json) => {
  const [field] = Object.keys(json);
  const { id } = await market.publish(pia);
  expectRefusal(await market.upload(pia, json), 'invalid_input', new RegExp(field));
  const corrected = await market.call('PATCH', `/v1/assets/${id}`, { token: pia.token, json });
  expectRefusal(corrected, 'invalid_input', new RegExp(field));
});

const INPUTS = join(samples.SAMPLES, '../inputs');
if (!existsSync(INPUTS)) announceSkip('the awkward pictures', `${INPUTS} is missing`);

(existsSync(INPUTS) ? describe : describe.skip)('the awkward pictures', () => {
  const input = (name: string) => readFileSync(join(INPUTS, name));

  /** Most of them have the same pixels, so each needs a market of its own. */
  function useOwnMarket() {
    const own = useGateway();
    const publish = async (name: string, form = {}) =>
      own.publish(await own.register('photographer'), { file: input(name), name, ...form });
    return { own, publish };
  }

  describe.each([
    ['iphone-zone.jpg', {}, { takenAt: '2026-05-15T18:39:11-04:00' }],
    ['date-only-xmp.jpg', {}, { takenAt: '2026-05-15T13:19:37+08:00' }],
    ['camera-branding.jpg', {}, { caption: null }],
    ['stale-xmp.jpg', {}, { caption: 'Borg scores' }],
    ['iim-cp1250.jpg', { encoding: 'cp1250' }, { creator: 'Michał Wąsik' }],
  ])('%s with %j', (name, form, expected) => {
    const { publish } = useOwnMarket();
    test(`gives ${JSON.stringify(expected)}`, async () => {
      expect(await publish(name, form)).toMatchObject(expected);
    });
  });

  test.each([
    ['dcf-adobe-rgb.jpg', [242, 26, 27]],
    ['saved-selection-rgb.tif', [208, 32, 32]],
    ['saved-selection-cmyk.tif', [234, 47, 42]],
  ])('%s has its colours', async (name, colour) => {
    await expectColour(await previewOf(input(name)), colour);
  });

  describe.each([
    ['DSC04817.jpg', ['4817', '04817']],
    ['search-spellings.jpg', ['OKeeffe', 'U21', 'Hawaii', 'علي', 'القاهره', '2026']],
  ])('%s', (name, queries) => {
    const { own, publish } = useOwnMarket();
    test(`is found by ${queries.join(', ')}`, async () => {
      const { id } = await publish(name);
      for (const query of queries) {
        const { items } = await own.read(own.admin, `/v1/assets?q=${query}`);
        expect([query, items]).toMatchObject([query, [{ id }]]);
      }
    });
  });
});
