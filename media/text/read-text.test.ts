import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { encode } from 'iconv-lite';
import { AssetText } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import {
  asciiField,
  exifSegment,
  IIM,
  iimBlock,
  iimSegment,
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
import { EXIFTOOL_BYTES } from '../memory';
import { inspectPhoto } from '..';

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
  [
    'IIM cut inside a character',
    [iimSegment([IIM.charset, '\x1b%G'], [IIM.byline, Buffer.from('Юля').subarray(0, -1)])],
    { creator: 'Юл' },
  ],
  [
    'the zone from EXIF, if XMP has the same time without one',
    [
      xmpSegment('', 'photoshop:DateCreated="2026-05-15T18:39:11.5"'),
      exifSegment(exifDate('2026:05:15 18:39:11', '-04:00')),
    ],
    { takenAt: '2026-05-15T18:39:11-04:00' },
  ],
  ...['2026', '2026-05', '2026-05-15', '2026-05-15T13:19', '2026-05-15T00:00:00'].map(
    (vague): [string, Buffer[], object] => [
      `the time from EXIF, if XMP has ${vague}`,
      [
        xmpSegment('', `photoshop:DateCreated="${vague}"`),
        exifSegment(exifDate('2026:05:15 13:19:37', '+08:00')),
      ],
      { takenAt: '2026-05-15T13:19:37+08:00' },
    ],
  ),
  ...['2026-05-14', '2026-05-15T14:19:37', '2026-05-15T13:19:37+09:00', '1969'].map(
    (edited): [string, Buffer[], object] => [
      `the edited time ${edited}, and not the camera's`,
      [
        xmpSegment('', `photoshop:DateCreated="${edited}"`),
        exifSegment(exifDate('2026:05:15 13:19:37', '+08:00')),
      ],
      { takenAt: edited },
    ],
  ),
  ...[
    'OLYMPUS DIGITAL CAMERA   ',
    'SONY DSC',
    '<KENOX S630 / Samsung S630>',
    'DCIM\\100GOPRO',
    'dav',
    'Acme Z1',
  ].map((branding): [string, Buffer[], object] => [
    `no caption from ${branding}, even once it is copied into XMP`,
    [
      xmpSegment(xmpCaption(branding.replace('<', '&lt;'))),
      exifSegment(
        asciiField(TAG.description, branding),
        asciiField(TAG.make, 'Acme'),
        asciiField(TAG.model, 'Z1'),
      ),
    ],
    { caption: null },
  ]),
  [
    'a caption that is about a camera',
    [exifSegment(asciiField(TAG.description, 'A boy with an Olympus digital camera'))],
    { caption: 'A boy with an Olympus digital camera' },
  ],
  [
    'numbers as they are written',
    [xmpSegment(xmpList('dc:subject', 'Bag', '1.10', '007', 'true'))],
    { keywords: ['1.10', '007', 'true'] },
  ],
  [
    'the details',
    [
      xmpSegment(
        xmpList('ext:Event', 'Alt', 'Cup final') +
          xmpList('ext:PersonInImage', 'Bag', 'Anna Borg', 'Li Wei'),
        `core:Location="Ullevaal" photoshop:State="Oslo fylke" photoshop:Country="Norway"
         ext:DigitalSourceType="https://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"`,
      ),
      iimSegment([IIM.city, 'Oslo'], [IIM.job, 'NTB-17']),
    ],
    {
      ...{ event: 'Cup final', location: 'Ullevaal', city: 'Oslo', state: 'Oslo fylke' },
      ...{ country: 'Norway', people: ['Anna Borg', 'Li Wei'], jobId: 'NTB-17' },
      digitalSourceType: 'trainedAlgorithmicMedia',
    },
  ],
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

describe('text that names no encoding', () => {
  test.each([
    [iimSegment([IIM.caption, '\x93Caf\xe9\x94\0']), { caption: '“Café”' }, 'Caption "“Café”"'],
    [exifSegment(asciiField(TAG.artist, 'Bj\xf8rn')), { creator: 'Bjørn' }, 'Creator "Bjørn"'],
  ])('is read as Western European, and shown as it was read', async (segment, text, shown) => {
    expect(await readJpeg(segment)).toMatchObject({
      ...text,
      warnings: [expect.stringContaining(shown)],
    });
  });

  test.each([
    ['windows-1250', 'Michał Wąsik'],
    ['windows-1251', 'Юлия Белова'],
    ['shift_jis', '山田太郎'],
  ])('is read as %s once that is named, and UTF-8 stays UTF-8', async (encoding, creator) => {
    const iim = iimSegment(
      [IIM.byline, encode(creator, encoding)],
      [IIM.caption, Buffer.from('Łódź')],
    );
    const path = await save(withSegments(await drawPhoto(1, SIZE), iim));

    expect(await inspectPhoto(path, encoding)).toMatchObject({
      text: { creator, caption: 'Łódź' },
      warnings: [],
    });
  });
});

describe('the IPTC digest', () => {
  const long = 'Anna-Karin Margareta Borg-Lindqvist';
  const xmp = xmpSegment(
    xmpCaption('Berg scores. More follows.') + xmpList('dc:creator', 'Seq', long),
    'photoshop:Credit="Łódź"',
  );
  const iim = iimBlock(
    [IIM.caption, 'Berg scores.'],
    [IIM.byline, long.slice(0, 32)],
    [IIM.credit, '?\xf3d?'],
  );
  const withDigest = (digest: Buffer) =>
    jpegSegment(
      0xed,
      'Photoshop 3.0\0',
      photoshopResource(0x0404, iim),
      photoshopResource(0x0425, digest),
    );

  test.each([
    ['right', createHash('md5').update(iim).digest(), 'Berg scores. More follows.'],
    ['blank', Buffer.alloc(16), 'Berg scores. More follows.'],
    ['wrong', Buffer.alloc(16, 7), 'Berg scores.'],
  ])(
    'when %s gives the later caption, but never what IIM has only cut or flattened',
    async (_, digest, caption) => {
      expect(await readJpeg(xmp, withDigest(digest))).toMatchObject({
        caption,
        creator: long,
        credit: 'Łódź',
        warnings: [],
      });
    },
  );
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

test.each(['photoshop:DocumentAncestors', 'photoshop:History'])(
  'megabytes of %s do not cost the caption',
  async (name) => {
    const bloat = `<${name}>${'<rdf:li>0123456789abcdef</rdf:li>'.repeat(70_000)}</${name}>`;
    const chunk = pngChunk(
      'iTXt',
      'XML:com.adobe.xmp\0\0\0\0\0',
      xmpPacket(bloat + xmpCaption('xmp')),
    );

    const png = withChunks(await drawPhoto(1, { ...SIZE, format: 'png' }), chunk);

    expect(await read(png)).toMatchObject({ caption: 'xmp', warnings: [] });
  },
);

test('metadata that unpacks to more than ExifTool may hold costs only the text', async () => {
  const chunk = pngChunk(
    'zTXt',
    'Comment\0\0',
    deflateSync(Buffer.alloc(EXIFTOOL_BYTES, 'a'), { level: 1 }),
  );
  const png = withChunks(await drawPhoto(1, { ...SIZE, format: 'png' }), chunk);

  // It may hide a position, so it is not published unless she chooses to keep one.
  expect(await read(png)).toMatchObject({
    hasGps: true,
    warnings: [expect.stringContaining('too large')],
  });
  expect(await readJpeg(XMP)).toMatchObject({ caption: 'xmp' });
});
