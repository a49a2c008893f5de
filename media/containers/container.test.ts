import { deflateSync } from 'node:zlib';
import sharp from 'sharp';
import { AssetText } from '../../protocol/asset';
import {
  asciiField,
  bigEndian,
  bytes,
  exifSegment,
  IIM,
  iimBlock,
  jpegSegment,
  photoshopResource,
  pngChunk,
  rationalField,
  TAG,
  useScratchFiles,
  withChunks,
  withSegments,
  xmpList,
  xmpPacket,
  xmpSegment,
} from '../../test/support/photo-files';
import { drawPhoto } from '../../test/support/photos';
import { inspectPhoto } from '..';
import { TYPE, writeRgbTiff, writeTiff } from './tiff-fields';

const save = useScratchFiles();
const SIZE = { width: 16, height: 16 };

async function read(content: Buffer) {
  const { text, hasGps, warnings } = await inspectPhoto(await save(content));
  return { ...AssetText.parse(text), hasGps, warnings };
}

const readJpeg = async (...segments: Buffer[]) =>
  read(withSegments(await drawPhoto(1, SIZE), ...segments));

const xmpCaption = (caption: string) => xmpList('dc:description', 'Alt', caption);
const exifDate = (date: string, offset = '') => ({
  tag: TAG.exifDirectory,
  fields: [asciiField(TAG.dateTimeOriginal, date), asciiField(TAG.offsetTimeOriginal, offset)],
});
const gps = (...parts: number[]) => ({
  tag: TAG.gpsDirectory,
  fields: [rationalField(TAG.gpsLatitude, ...parts)],
});

describe('where the blocks are', () => {
  const xmp = xmpPacket(xmpCaption('Tōkyō'));
  const iim = iimBlock([IIM.byline, 'Ian']);
  const exif = [exifDate('2024:05:06 07:08:09'), gps(51, 1, 0, 1, 0, 1)];
  const everything = {
    caption: 'Tōkyō',
    creator: 'Ian',
    takenAt: '2024-05-06T07:08:09',
    hasGps: true,
  };

  test('a JPEG with blocks spread over several segments', async () => {
    const resources = bytes(
      photoshopResource(0x040c, Buffer.alloc(99)),
      photoshopResource(0x0404, iim),
    );
    const extension = (from: number, to?: number) =>
      jpegSegment(
        0xe1,
        'http://ns.adobe.com/xmp/extension/\0',
        '0'.repeat(32),
        bigEndian(xmp.length, 4),
        bigEndian(from, 4),
        xmp.subarray(from, to),
      );

    const facts = await readJpeg(
      exifSegment(...exif),
      xmpSegment(''),
      extension(200),
      extension(0, 200),
      jpegSegment(0xed, 'Photoshop 3.0\0', resources.subarray(0, -4)),
      jpegSegment(0xed, 'Photoshop 3.0\0', resources.subarray(-4)),
    );

    expect(facts).toMatchObject(everything);
  });

  test('a PNG with compressed blocks after its pixels', async () => {
    const profile = `\niptc\n${String(iim.length).padStart(8)}\n${iim.toString('hex')}\n`;
    const png = withChunks(
      await drawPhoto(1, { ...SIZE, format: 'png' }),
      pngChunk('iTXt', 'XML:com.adobe.xmp\0\x01\0\0\0', deflateSync(xmp)),
      pngChunk('zTXt', 'Raw profile type iptc\0\0', deflateSync(profile)),
      pngChunk('eXIf', writeTiff(exif)),
    );

    expect(await read(png)).toMatchObject(everything);
  });

  test('a TIFF', async () => {
    const tiff = writeRgbTiff({ data: Buffer.alloc(3), width: 1, height: 1 }, [
      { tag: TAG.xmp, type: TYPE.undefined, value: xmp },
      { tag: TAG.iim, type: TYPE.undefined, value: iim },
      ...exif,
    ]);

    expect(await read(tiff)).toMatchObject(everything);
  });

  test.each(['png', 'webp', 'avif'] as const)('a %s as an encoder writes it', async (format) => {
    const photo = await sharp(await drawPhoto(1, SIZE))
      .withXmp(xmp.toString())
      .withExif({
        IFD0: { Artist: 'Ian' },
        IFD2: { DateTimeOriginal: '2024:05:06 07:08:09' },
        IFD3: { GPSLatitude: '51/1 0/1 0/1' },
      })
      .toFormat(format)
      .toBuffer();

    expect(await read(photo)).toMatchObject(everything);
  });
});
