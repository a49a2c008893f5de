import sharp from 'sharp';
import { RefusalError } from '../protocol/refusals';
import {
  bigEndian,
  bytes,
  jpegSegment,
  pngChunk,
  TAG,
  useScratchFiles,
  withChunks,
  withSegments,
} from '../test/support/photo-files';
import { drawPhoto } from '../test/support/photos';
import { inspectPhoto, renderPreviews } from '.';
import { type Field, numberField, TYPE, writeRgbTiff } from './containers/tiff-fields';

const save = useScratchFiles();
const SIZE = { width: 320, height: 200 };
const FORMATS = ['jpeg', 'png', 'tiff', 'webp', 'avif'] as const;

/** Both calls, as publishing makes them. */
async function admit(content: Buffer | string) {
  const facts = await inspectPhoto(await save(content));
  await renderPreviews(facts.photo, { credit: 'Pia', creator: null, copyright: null });
  return { ...facts, ...facts.photo };
}

async function refusalOf(content: Buffer | string) {
  const error = await admit(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(RefusalError);
  return `${error.code}: ${error.detail}`;
}

const drawn = async () => sharp(await drawPhoto(1, SIZE));
const tiffWith = (...fields: Field[]) =>
  writeRgbTiff({ data: Buffer.alloc(48, 99), width: 4, height: 4 }, fields);

const VARIANTS: [string, () => Promise<Buffer>][] = [
  ...FORMATS.map((format): [string, () => Promise<Buffer>] => [
    format,
    () => drawPhoto(1, { ...SIZE, format }),
  ]),
  ['progressive jpeg', async () => (await drawn()).jpeg({ progressive: true }).toBuffer()],
  ['interlaced png', async () => (await drawn()).png({ progressive: true }).toBuffer()],
  ['big tiff', async () => (await drawn()).tiff({ bigtiff: true, compression: 'lzw' }).toBuffer()],
  ['pyramid tiff', async () => (await drawn()).tiff({ pyramid: true, tile: true }).toBuffer()],
  ['profiled tiff', async () => (await drawn()).withIccProfile('p3').tiff().toBuffer()],
];

describe.each(VARIANTS)('a %s', (name, draw) => {
  const facts = { format: name.split(' ').at(-1), ...SIZE, hasGps: false, warnings: [] };

  test('is recognised by its content', async () => {
    expect(await admit(await draw())).toMatchObject(facts);
  });

  test('may be followed by other bytes', async () => {
    const trailer = (await drawPhoto(2)).subarray(0, 999);

    expect(await admit(bytes(await draw(), trailer))).toMatchObject(facts);
  });

  test('is refused wherever it is cut', async () => {
    const whole = await draw();
    const cuts = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99].map((share) => share * whole.length);

    for (const length of [16, ...cuts, whole.length - 8]) {
      const refusal = await refusalOf(whole.subarray(0, Math.max(length, 16)));
      expect(refusal).toMatch(/^invalid_image: .*truncated/);
    }
  });
});

describe('what is not a photo', () => {
  test.each([
    ['', /^invalid_image: The file is empty/],
    ['Dear editor,', /^unsupported_media: The file is not an image.*export a JPEG.*kind=file/],
    ['<?xml version="1.0"?><svg width="9" height="9"/>', /^unsupported_media: .* SVG/],
    ['GIF89a', /^unsupported_media: .* GIF/],
    ['%PDF-1.7', /^unsupported_media: .* PDF/],
    ['\0\0\0\x10ftypmp42\0\0\0\0', /^unsupported_media: .* video/],
    ['\0\0\0\x10ftypcrx \0\0\0\0', /^unsupported_media: .* camera raw file \(CR3\)/],
    ['II*\0\x10\0\0\0CR\x02\0', /^unsupported_media: .* camera raw file \(CR2\)/],
    ['FUJIFILMCCD-RAW 0201', /^unsupported_media: .* camera raw file \(RAF\)/],
  ])('%j is refused', async (content, refusal) => {
    expect(await refusalOf(content)).toMatch(refusal);
  });

  test.each<[string, Field]>([
    ['DNG', { tag: TAG.dngVersion, type: 1, value: Buffer.of(1, 4, 0, 0) }],
    ['NEF', { tag: TAG.subDirectories, fields: [numberField(TAG.photometric, 32803)] }],
    ['ARW', { tag: TAG.subDirectories, fields: [numberField(TAG.compression, 32767)] }],
  ])('a %s is refused though its first picture decodes', async (_, field) => {
    expect(await refusalOf(tiffWith(field))).toMatch(/^unsupported_media: .*camera raw/);
  });

  test('a missing file is a fault, not a refusal', async () => {
    await expect(inspectPhoto(`${await save('')}-gone`)).rejects.toMatchObject({ code: 'ENOENT' });
  });
});

describe('the limit on pixels', () => {
  async function claiming(width: number, height: number) {
    const jpeg = await drawPhoto(1);
    const frame = jpeg.indexOf(Buffer.of(0xff, 0xc0));
    bytes(bigEndian(height, 2), bigEndian(width, 2)).copy(jpeg, frame + 5);
    return save(jpeg);
  }

  test('admits exactly 300 megapixels', async () => {
    expect((await inspectPhoto(await claiming(20_000, 15_000))).photo.width).toBe(20_000);
  });

  test('refuses more from the header alone', async () => {
    const path = await claiming(20_000, 15_001);
    const refusal = { code: 'too_large', detail: expect.stringContaining('300 megapixels') };

    await expect(inspectPhoto(path)).rejects.toMatchObject(refusal);
  });
});

describe('a JPEG', () => {
  test.each<[string, (jpeg: Buffer) => Buffer]>([
    ['no end marker', (jpeg) => jpeg.subarray(0, -2)],
    ['stray bytes between segments', (jpeg) => withSegments(jpeg, jpegSegment(0xfe, 'hi'), 'abc')],
    ['stray bytes at the end', (jpeg) => bytes(jpeg.subarray(0, -2), 'x'.repeat(40), '\xff\xd9')],
    ['fill bytes', (jpeg) => withSegments(jpeg, '\xff\xff\xff')],
    [
      'a broken profile',
      (jpeg) => withSegments(jpeg, jpegSegment(0xe2, 'ICC_PROFILE\0\x01\x01junk')),
    ],
    ['a broken EXIF block', (jpeg) => withSegments(jpeg, jpegSegment(0xe1, 'Exif\0\0junk'))],
    [
      'an unknown JFIF version',
      (jpeg) => withSegments(jpeg, jpegSegment(0xe0, 'JFIF\0\x07\x01\0\0\x01\0\x01\0\0')),
    ],
  ])('with %s is accepted', async (_, alter) => {
    expect(await admit(alter(await drawPhoto(1, SIZE)))).toMatchObject(SIZE);
  });

  test.each<[string, (half: Buffer) => Buffer]>([
    ['an end marker', (half) => bytes(half, '\xff\xd9')],
    ['zeros', (half) => bytes(half, Buffer.alloc(100_000))],
  ])('whose second half is replaced by %s is refused', async (_, finish) => {
    const jpeg = await drawPhoto(1, SIZE);

    expect(await refusalOf(finish(jpeg.subarray(0, jpeg.length / 2)))).toMatch(/^invalid_image/);
  });

  test.each([3, 5, 10, 30, 100])('without its last %i bytes is refused', async (missing) => {
    const jpeg = await drawPhoto(1, SIZE);

    expect(await refusalOf(jpeg.subarray(0, -missing))).toMatch(/^invalid_image: .*truncated/);
  });

  test('that is cut between two progressive scans is refused', async () => {
    const jpeg = await (await drawn()).jpeg({ progressive: true }).toBuffer();

    const cut = jpeg.subarray(0, jpeg.lastIndexOf(Buffer.of(0xff, 0xc4)));

    expect(await refusalOf(cut)).toMatch(/^invalid_image: .*truncated/);
  });
});

describe('a PNG', () => {
  test('with a bad checksum on a comment is accepted', async () => {
    const png = await drawPhoto(1, { ...SIZE, format: 'png' });
    const comment = bytes(pngChunk('tEXt', 'Comment\0hello').subarray(0, -4), 'oops');

    expect(await admit(withChunks(png, comment))).toMatchObject(SIZE);
    expect(await admit(bytes(png.subarray(0, 33), comment, png.subarray(33)))).toMatchObject(SIZE);
  });

  test('with overwritten pixels is refused', async () => {
    const png = await drawPhoto(1, { ...SIZE, format: 'png' });

    expect(await refusalOf(png.fill(0xff, 500, 900))).toMatch(/^invalid_image: .*damaged/);
  });
});

test('a TIFF with a private field and a bad pointer to its EXIF is accepted', async () => {
  const tiff = tiffWith(
    { tag: 65_123, type: TYPE.undefined, value: Buffer.from('private') },
    numberField(TAG.exifDirectory, 9_000_000),
  );

  expect(await admit(tiff)).toMatchObject({ format: 'tiff', width: 4, height: 4 });
});
