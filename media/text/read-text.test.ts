import fc from 'fast-check';
import { AssetText } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import {
  asciiField,
  exifSegment,
  IIM,
  iimSegment,
  pngChunk,
  rationalField,
  useScratchFiles,
  withChunks,
  withSegments,
  xmpList,
  xmpPacket,
  xmpSegment,
} from '../../test/support/photo-files';
import { drawPhoto } from '../../test/support/photos';
import { inspectPhoto } from '..';
import { TAG } from '../containers/tiff-fields';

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

const XMP = xmpSegment(xmpCaption('xmp') + xmpList('dc:subject', 'Bag', '2024', 'a, b'));
const IPTC = iimSegment([IIM.caption, 'iim'], [IIM.keyword, 'c'], [IIM.byline, 'Ian']);
const EXIF = exifSegment(
  asciiField(TAG.description, 'exif'),
  asciiField(TAG.artist, 'Eve'),
  asciiField(TAG.copyright, Buffer.from('© Eve')),
);

test.each<[string, Buffer[], object]>([
  ['nothing', [], { title: null, caption: null, keywords: [], takenAt: null, hasGps: false }],
  [
    'XMP first, then IIM, then EXIF, field by field',
    [EXIF, IPTC, XMP],
    { caption: 'xmp', keywords: ['2024', 'a, b'], creator: 'Ian', copyright: '© Eve' },
  ],
  ['past a blank value', [xmpSegment(xmpCaption(' \n ')), EXIF], { caption: 'exif' }],
  [
    'any headline before any title',
    [xmpSegment(xmpList('dc:title', 'Alt', 'DSC_1')), iimSegment([IIM.headline, 'Goal'])],
    { title: 'Goal' },
  ],
  ['an object name as title', [iimSegment([IIM.objectName, '2024'])], { title: '2024' }],
  [
    'credit, instructions and terms from XMP',
    [
      xmpSegment(
        xmpList('xmpRights:UsageTerms', 'Alt', 'No ads'),
        'photoshop:Credit="AP" photoshop:Instructions="UK out"',
      ),
    ],
    { credit: 'AP', instructions: 'UK out', usageTerms: 'No ads' },
  ],
  [
    'credit, instructions and copyright from IIM',
    [iimSegment([IIM.credit, 'AP'], [IIM.instructions, 'UK out'], [IIM.copyright, 'Mine'])],
    { credit: 'AP', instructions: 'UK out', copyright: 'Mine' },
  ],
  ['several creators', [xmpSegment(xmpList('dc:creator', 'Seq', 'A', 'B'))], { creator: 'A, B' }],
  [
    'the default language',
    [xmpSegment(xmpCaption('Tor</rdf:li><rdf:li xml:lang="x-default">Goal'))],
    { caption: 'Goal' },
  ],
  [
    "Dublin Core's caption, not another program's",
    [xmpSegment(`${xmpCaption('ours')}<undeclared:description>theirs</undeclared:description>`)],
    { caption: 'ours' },
  ],
  ['a bare ampersand', [xmpSegment(xmpCaption('R & B &amp; soul'))], { caption: 'R & B & soul' }],
  ['inner breaks', [xmpSegment(xmpCaption(' a  b\r\nc\td '))], { caption: 'a  b\r\nc\td' }],
  [
    'no control characters or half characters',
    [xmpSegment(xmpCaption('a\x01b&#x7f;c&#xd800;d😀'))],
    { caption: 'abcd😀' },
  ],
  ['IIM in UTF-8', [iimSegment([IIM.caption, Buffer.from('Łódź')])], { caption: 'Łódź' }],
  ['IIM from Windows', [iimSegment([IIM.caption, '\x93Caf\xe9\x94\0'])], { caption: '“Café”' }],
  [
    'IIM cut inside a character',
    [iimSegment([IIM.charset, '\x1b%G'], [IIM.byline, Buffer.from('Юля').subarray(0, -1)])],
    { creator: 'Юл' },
  ],
  ['EXIF in Latin-1', [exifSegment(asciiField(TAG.artist, 'Bj\xf8rn'))], { creator: 'Bjørn' }],
  [
    'the first well-formed date',
    [
      xmpSegment('', 'photoshop:DateCreated="soon" exif:DateTimeOriginal="2024-05-06T07:08:09.5Z"'),
      iimSegment([IIM.date, '20010101']),
    ],
    { takenAt: '2024-05-06T07:08:09Z' },
  ],
  [
    "IIM's date and time",
    [iimSegment([IIM.date, '20240506'], [IIM.time, '070809-0330'])],
    { takenAt: '2024-05-06T07:08:09-03:30' },
  ],
  [
    "IIM's date without its bad time",
    [iimSegment([IIM.date, '20240506'], [IIM.time, 'noon'])],
    { takenAt: '2024-05-06' },
  ],
  [
    "EXIF's date with its offset",
    [exifSegment(exifDate('2024:05:06 07:08:09', '+02:00'))],
    { takenAt: '2024-05-06T07:08:09+02:00' },
  ],
  [
    'no date from an unset clock',
    [exifSegment(exifDate('0000:00:00 00:00:00'))],
    { takenAt: null },
  ],
  ['GPS in EXIF', [exifSegment(gps(51, 1, 30, 1, 0, 1))], { hasGps: true }],
  ['GPS in XMP', [xmpSegment('', 'exif:GPSLatitude="0,30.5N"')], { hasGps: true }],
  ['no GPS from a camera with no fix', [exifSegment(gps(0, 0, 0, 0, 0, 0))], { hasGps: false }],
])('reads %s', async (_, segments, expected) => {
  expect(await readJpeg(...segments)).toMatchObject({ ...expected, warnings: [] });
});

test('a damaged block costs only what it says, with a warning', async () => {
  expect(await readJpeg(xmpSegment('<dc:title><open>'), IPTC)).toMatchObject({
    caption: 'iim',
    warnings: [expect.stringContaining('XMP metadata is damaged')],
  });
});

test('any bytes in any field give text that the asset schema accepts', async () => {
  const value = fc
    .oneof(
      fc.uint8Array({ maxLength: 700, size: 'max' }),
      fc.string({ unit: 'binary', maxLength: 700, size: 'max' }),
      fc.stringMatching(/^\d{6,8}$/),
    )
    .map((content) => Buffer.from(content));
  const datasets = fc.array(fc.tuple(fc.constantFrom(...Object.values(IIM)), value));

  await fc.assert(
    fc.asyncProperty(datasets, value, value, async (iim, artist, credit) => {
      const jpeg = withSegments(
        await drawPhoto(1, SIZE),
        iimSegment(...iim),
        exifSegment(asciiField(TAG.artist, artist)),
        xmpSegment(`<photoshop:Credit>${credit}</photoshop:Credit>`),
      );
      const { text } = await inspectPhoto(await save(jpeg));
      expect(AssetText.safeParse(text).error).toBeUndefined();
    }),
    { seed: 1 },
  );
});

describe('limits', () => {
  test('a long field is cut between characters, with a warning', async () => {
    const full = 'x'.repeat(LIMITS.captionLength);
    const over = `${'x'.repeat(LIMITS.titleLength - 1)}😀`;

    expect(
      await readJpeg(xmpSegment(xmpCaption(full), `photoshop:Headline="${over}"`)),
    ).toMatchObject({
      caption: full,
      title: over.slice(0, -2),
      warnings: [expect.stringMatching(/title.*cut to 500/)],
    });
  });

  const many = Array.from({ length: LIMITS.keywords + 1 }, (_, index) => `k${index}`);
  const long = 'x'.repeat(LIMITS.keywordsLength - 2);

  test.each([
    ['number', many, many.slice(0, -1)],
    ['length', [long, 'abc', 'ab'], [long, 'ab']],
  ])('keywords beyond the %s allowed are dropped whole', async (_, given, keywords) => {
    expect(await readJpeg(xmpSegment(xmpList('dc:subject', 'Bag', ...given)))).toMatchObject({
      keywords,
      warnings: [expect.stringContaining(`Kept ${keywords.length} of ${given.length} keywords`)],
    });
  });
});

test.each([
  ['photoshop:DocumentAncestors', { caption: 'xmp', warnings: [] }],
  ['photoshop:History', { caption: null, warnings: [expect.stringContaining('too large')] }],
])('megabytes of %s do not cost the photo', async (name, expected) => {
  const bloat = `<${name}>${'<rdf:li>0123456789abcdef</rdf:li>'.repeat(70_000)}</${name}>`;
  const chunk = pngChunk(
    'iTXt',
    'XML:com.adobe.xmp\0\0\0\0\0',
    xmpPacket(bloat + xmpCaption('xmp')),
  );

  const png = withChunks(await drawPhoto(1, { ...SIZE, format: 'png' }), chunk);

  expect(await read(png)).toMatchObject(expected);
});
