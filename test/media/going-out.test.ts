import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { inspectPhoto } from '../../media';
import { decodeScaled } from '../../media/decode';
import type { Asset } from '../../protocol/asset';
import { sha256Hex } from '../../protocol/hashing';
import { expectRefusal, useGateway } from '../http/fixture';
import { exifTool, runExifTool } from '../support/exiftool';
import { formOf, success, type User } from '../support/http';
import {
  bytes,
  exifSegment,
  gpsField,
  IIM,
  iimSegment,
  jpegSegment,
  signatureSegment,
  useScratchFiles,
  withSegments,
  xmpList,
  xmpSegment,
} from '../support/photo-files';
import { describeWithPhotos, drawPhoto, samplePhoto } from '../support/photos';

const market = useGateway();
const save = useScratchFiles();
let pia: User;
beforeAll(async () => void (pia = await market.register('photographer')));

const correct = ({ id }: Asset, json: object) =>
  success(market.call('PATCH', `/v1/assets/${id}`, { token: pia.token, json }));
const fetchFile = ({ id }: Asset, route: string, headers = {}) =>
  market.call('GET', `/v1/assets/${id}/${route}`, { token: pia.token, headers });
const tagsOf = async (file: Buffer) => exifTool(await save(file));
const pixelsOf = async (file: Buffer) =>
  (await decodeScaled((await inspectPhoto(await save(file))).photo, 400)).data;
const positionsIn = (tags: object) =>
  Object.keys(tags).filter((name) => /Latitude|Longitude/.test(name));

const CORRECTION = {
  title: 'Mål <b> &amp; "x"',
  caption: 'Borg, not Berg.\n-Artist=$1 Юля 山田',
  keywords: ['Borg, Anna', '1.10'],
  credit: 'A credit that is longer than the thirty-two bytes of the standard',
  copyright: '© 2027',
  instructions: 'UK out',
  embargo: '2999-01-31T17:00:00Z',
  city: 'Łódź',
  people: ['Anna Borg'],
};
const INSTRUCTIONS = 'EMBARGO until 2999-01-31 17:00 UTC. UK out';

async function expectCorrected(photo: Buffer, hasIim: boolean) {
  const path = await save(photo);
  const wrong = ['Headline', 'Description', 'Subject', 'PersonInImage'].map(
    (tag) => `-XMP:${tag}=Berg`,
  );
  const older = [
    '-IPTC:Caption-Abstract=Berg',
    '-EXIF:ImageDescription=Berg',
    '-XPComment=Berg',
    '-EXIF:UserComment=Berg',
    '-IPTCDigest=new',
  ];
  const position = ['-GPSLatitude=59.9', '-GPSLongitude=10.7', '-XMP:GPSLatitude=59.9'];
  await runExifTool('-overwrite_original', ...wrong, ...older, ...position, path);
  const before = await exifTool(path);
  expect(positionsIn(before)).toEqual(
    expect.arrayContaining(['GPS:GPSLatitude', 'XMP-exif:GPSLatitude']),
  );
  const asset = await market.publish(pia, { file: readFileSync(path) });
  const original = (await fetchFile(asset, 'original')).bytes;
  expect(positionsIn(await tagsOf(original))).toEqual([]);
  expect((await fetchFile(asset, 'download')).bytes.equals(original)).toBe(true);
  await correct(asset, CORRECTION);

  const delivered = await fetchFile(asset, 'download');

  const tags = await tagsOf(delivered.bytes);
  const { title, caption, keywords, credit, copyright, city } = CORRECTION;
  expect(tags).toMatchObject({
    'XMP-photoshop:Headline': title,
    'XMP-dc:Description': caption,
    'XMP-dc:Subject': keywords,
    'XMP-photoshop:Credit': credit,
    'XMP-dc:Rights': copyright,
    'XMP-photoshop:Instructions': INSTRUCTIONS,
    'XMP-photoshop:City': city,
    'XMP-iptcExt:PersonInImage': 'Anna Borg',
    'XMP-pur:EmbargoDate': '2999:01:31 17:00:00.000Z',
    ...(hasIim && {
      'IPTC:Headline': title,
      'IPTC:Caption-Abstract': caption,
      'IPTC:Keywords': keywords,
      'IPTC:Credit': credit,
      'IPTC:CopyrightNotice': copyright,
      'IPTC:SpecialInstructions': INSTRUCTIONS,
      'IPTC:ReleaseDate': '2999:01:31',
      'IPTC:ReleaseTime': '17:00:00+00:00',
    }),
  });
  expect(tags['File:ImageDataHash']).toBe(before['File:ImageDataHash']);
  expect((await pixelsOf(delivered.bytes)).equals(await pixelsOf(photo))).toBe(true);
  expect(Object.values(tags)).not.toContain('Berg');
  expect(tags).not.toHaveProperty('Photoshop:IPTCDigest');
  expect(delivered.headers.get('ETag')).toBe(`"${sha256Hex(delivered.bytes)}"`);
  expect(sha256Hex((await fetchFile(asset, 'original')).bytes)).toBe(asset.sha256);
}

test.each([
  ['jpeg', true],
  ['png', true],
  ['tiff', true],
  ['webp', false],
  ['avif', false],
] as const)(
  'a %s loses its position, and goes out with its corrected text',
  async (format, hasIim) => {
    await expectCorrected(await drawPhoto(format, { format }), hasIim);
  },
);

test('so does a TIFF without compression', async () => {
  const tiff = sharp(await drawPhoto('plain')).tiff({ compression: 'none' });
  await expectCorrected(await tiff.toBuffer(), true);
});

describeWithPhotos('a real photo', () => {
  test('a heic loses its position, and goes out with its corrected text', async () => {
    await expectCorrected(readFileSync(samplePhoto('iphone-display-p3.heic')), false);
  });
});

describe('the caption', () => {
  test("replaces text in one block that the other had outdated, and keeps the IIM's other text", async () => {
    const iim = iimSegment([IIM.caption, 'Berg'], [IIM.writer, 'Bj\xf8rn']);
    const file = withSegments(
      await drawPhoto('two'),
      xmpSegment(xmpList('dc:description', 'Alt', 'Borg')),
      iim,
    );

    const { bytes: delivered } = await fetchFile(await market.publish(pia, { file }), 'download');

    expect(await tagsOf(delivered)).toMatchObject({
      'IPTC:Caption-Abstract': 'Borg',
      'IPTC:Writer-Editor': 'Bjørn',
    });
  });

  test('loses what was cleared, and keeps a detail that the market never had', async () => {
    const xmp = xmpSegment(
      xmpList('ext:PersonInImage', 'Bag', 'Berg'),
      'photoshop:Credit="AP" photoshop:City="Oslo"',
    );
    const form = formOf({ file: withSegments(await drawPhoto('cleared'), xmp) });
    const { file, fileName } = await success(
      market.call('POST', '/v1/uploads', { token: pia.token, body: form }),
    );
    const terms = { topics: ['sport'], prices: { editorial: 5 } };
    const asset = await success(
      market.post(pia, '/v1/assets', { file, fileName, people: ['Berg'], ...terms }),
    );
    await correct(asset, { people: [], takenAt: '2027-01-31T18:00:00+01:00' });

    const tags = await tagsOf((await fetchFile(asset, 'download')).bytes);

    expect(tags).toMatchObject({
      'XMP-photoshop:City': 'Oslo',
      'IPTC:TimeCreated': '18:00:00+01:00',
    });
    expect(Object.keys(tags).filter((name) => /Person|Credit/.test(name))).toEqual([]);
  });

  test.each([
    [
      'a signed photo',
      async () => ({ file: withSegments(await drawPhoto('signed'), signatureSegment()) }),
    ],
    ['a plain file', () => Promise.resolve({ file: Buffer.from('A story'), kind: 'file' })],
  ])('of %s comes as a sidecar', async (_, draw) => {
    const form = await draw();
    const asset = await market.publish(pia, { ...form, name: 'goal.x.jpg' });
    expect((await fetchFile(asset, 'download')).headers.get('Link')).toBeNull();
    await correct(asset, CORRECTION);

    const delivered = await fetchFile(asset, 'download');
    const sidecar = await market.get(pia, /<(.*)>/.exec(delivered.headers.get('Link'))[1]);

    expect(delivered.bytes).toEqual(form.file);
    expect(sidecar.headers.get('Content-Disposition')).toContain('"goal.x.xmp"');
    expect(await tagsOf(sidecar.bytes)).toMatchObject({
      'XMP-dc:Description': CORRECTION.caption,
      'XMP-photoshop:Instructions': INSTRUCTIONS,
    });
  });

  test.each(['download', 'sidecar'])('needs a licence on /%s', async (route) => {
    const { id } = await market.publish(pia);
    const answer = await market.get(await market.register('customer'), `/v1/assets/${id}/${route}`);
    expectRefusal(answer, 'licence_required', /no active licence/);
  });
});

describe('a position', () => {
  const located = async (seed: string, ...more: Buffer[]) =>
    withSegments(await drawPhoto(seed), exifSegment(gpsField()), ...more);
  const MARK = gpsField().fields[0].value;

  async function withThumbnail(photo: Buffer, thumbnail: Buffer) {
    const path = await save(photo);
    await runExifTool(
      '-overwrite_original',
      '-Orientation#=6',
      `-ThumbnailImage<=${await save(thumbnail)}`,
      path,
    );
    return readFileSync(path);
  }

  test.each<[string, () => Promise<Buffer>, Buffer | string]>([
    [
      'a thumbnail alone',
      async () => withThumbnail(await drawPhoto('thumb'), await located('t')),
      MARK,
    ],
    [
      'a preview after the picture',
      async () => bytes(await drawPhoto('trailer'), await located('p')),
      MARK,
    ],
    [
      'a thumbnail in XMP',
      async () => {
        const image = `<g:image>${(await located('x')).toString('base64')}</g:image>`;
        const item = `<rdf:li rdf:parseType="Resource">${image}</rdf:li>`;
        const spaces =
          'xmlns:x2="http://ns.adobe.com/xap/1.0/" xmlns:g="http://ns.adobe.com/xap/1.0/g/img/"';
        const thumbnails = `<x2:Thumbnails><rdf:Alt>${item}</rdf:Alt></x2:Thumbnails>`;
        return withSegments(await drawPhoto('in XMP'), xmpSegment(thumbnails, spaces));
      },
      '/9j/',
    ],
    [
      'the video of a motion photo',
      async () => bytes(await drawPhoto('motion'), '\xa9xyz\0\x11\0\0+59.9139+10.7522/'),
      '59.9139',
    ],
    [
      "a drone's own XMP",
      async () =>
        withSegments(
          await drawPhoto('drone'),
          xmpSegment('', 'xmlns:drone="urn:drone" drone:Latitude="59.9139"'),
        ),
      '59.9139',
    ],
  ])('in %s is removed', async (_, draw, mark) => {
    const file = await draw();
    expect(file.includes(mark)).toBe(true);

    const asset = await market.publish(pia, { file });

    const { bytes: original } = await fetchFile(asset, 'original');
    expect(original.includes(mark)).toBe(false);
    const [before, after] = [await tagsOf(file), await tagsOf(original)];
    for (const tag of ['File:ImageDataHash', 'IFD0:Orientation'])
      expect(after[tag]).toBe(before[tag]);
  });

  test('is removed from a plain file and a replacement, and the same form again is that asset', async () => {
    const form = { file: await located('plain'), kind: 'file' };
    const asset = await market.publish(pia, form);
    expect(asset).toMatchObject({ warnings: [expect.stringContaining('was removed')] });
    expect(await market.upload(pia, form)).toMatchObject({ status: 200, body: { id: asset.id } });
    const body = formOf({ file: await located('replacement') });
    await success(market.call('PATCH', `/v1/assets/${asset.id}`, { token: pia.token, body }));

    for (const version of [1, 2]) {
      expect((await fetchFile(asset, `original?version=${version}`)).bytes.includes(MARK)).toBe(
        false,
      );
    }
  });

  test('stays if she chooses, and those bytes are not published again without it', async () => {
    const file = await located('kept');
    const asset = await market.publish(pia, { file, gps: 'Keep' });

    expect(asset.sha256).toBe(sha256Hex(file));
    expect(await market.upload(pia, { file })).toMatchObject({
      status: 200,
      body: { id: asset.id },
    });
  });

  test('stays in a bare upload, with a warning, unless that asks otherwise', async () => {
    const file = await located('bare');
    const upload = (gps?: string) =>
      success(
        market.call('POST', '/v1/uploads', { token: pia.token, body: formOf({ file, gps }) }),
      );

    expect(await upload()).toMatchObject({
      file: { sha256: sha256Hex(file) },
      warnings: [expect.stringContaining('holds a GPS')],
    });
    expect((await upload('remove')).file.sha256).not.toBe(sha256Hex(file));
  });

  test('under a signature needs her choice', async () => {
    const file = await located('choice', signatureSegment());
    expectRefusal(await market.upload(pia, { file }), 'gps_choice_required', /Content Credentials/);

    const asset = await market.publish(pia, { file, gps: 'remove-signed' });

    const { bytes: original } = await fetchFile(asset, 'original');
    expect([original.includes(MARK), original.includes('c2pa')]).toEqual([false, false]);
  });

  test('that cannot be removed is refused', async () => {
    const file = withSegments(await drawPhoto('hidden'), jpegSegment(0xe9, await located('inner')));
    expectRefusal(await market.upload(pia, { file }), 'gps_choice_required', /cannot be removed/);
  });
});

describe('an original', () => {
  const file = Buffer.from(Array.from({ length: 50_000 }, (_, line) => line).join('\n'));
  const etag = `"${sha256Hex(file)}"`;
  let asset: Asset;
  beforeAll(async () => void (asset = await market.publish(pia, { file, kind: 'file' })));

  test.each([
    ['bytes=0-0', 0, 1],
    ['bytes=65000-140000', 65_000, 140_001],
    ['bytes=200000-', 200_000, file.length],
    ['bytes=-7', file.length - 7, file.length],
  ])('answers %s', async (Range, start, end) => {
    const {
      status,
      headers,
      bytes: part,
    } = await fetchFile(asset, 'original', { Range, 'If-Range': etag });

    expect([status, headers.get('Content-Range')]).toEqual([
      206,
      `bytes ${start}-${end - 1}/${file.length}`,
    ]);
    expect(part.equals(file.subarray(start, end))).toBe(true);
  });

  test.each([
    {},
    { Range: 'bytes=5-', 'If-Range': '"other"' },
    { Range: 'bytes=0-1,9-10' },
    { Range: 'lines' },
  ])('comes whole for %j', async (given) => {
    const { status, headers, bytes: whole } = await fetchFile(asset, 'original', given);
    expect([status, headers.get('ETag'), headers.get('Accept-Ranges')]).toEqual([
      200,
      etag,
      'bytes',
    ]);
    expect(whole.equals(file)).toBe(true);
  });

  test('is not sent to one who has it, or past its end', async () => {
    // Without a Cache-Control of its own, fetch would add `no-cache`.
    const has = { 'If-None-Match': etag, 'Cache-Control': 'max-age=0' };
    expect((await fetchFile(asset, 'original', has)).status).toBe(304);
    const past = await fetchFile(asset, 'original', { Range: `bytes=${file.length}-` });
    expectRefusal(past, 'range_not_satisfiable', /only \d+ bytes/);
  });
});
