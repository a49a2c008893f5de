import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { sha256Hex } from '../../protocol/hashing';
import { filesIn } from '../http/fixture';
import { useDesk } from '../support/cli-desk';
import { exifTool, runExifTool } from '../support/exiftool';
import { closeMocks, listen } from '../support/mock-gateway';
import {
  exifSegment,
  gpsField,
  IIM,
  iimSegment,
  signatureSegment,
  withSegments,
} from '../support/photo-files';
import { drawPhoto } from '../support/photos';

const desk = useDesk();
const OFFER = ['--topic', 'sport', '--editorial', '5'];
const BUY = ['--licence', 'editorial', '--yes'];
afterEach(closeMocks);

let pia: Awaited<ReturnType<typeof desk.account>>;
let cal: typeof pia;
beforeAll(async () => {
  [pia, cal] = [await desk.account('photographer'), await desk.account('customer', 100)];
});

const read = (name: string) => readFileSync(desk.path(name));

async function shoot(name: string, ...segments: Buffer[]) {
  writeFileSync(desk.path(name), withSegments(await drawPhoto(name), ...segments));
  return name;
}

test('a buyer gets the corrected caption, and verify knows that copy and no other', async () => {
  const { id } = await pia.json([
    'publish',
    await shoot('goal.jpg', iimSegment([IIM.caption, 'Berg'])),
    ...OFFER,
  ]);
  await pia.json(['correct', id, '--caption', 'Borg', '--people', 'Anna Borg,Li Wei']);

  const bought = await cal.run(['buy', id, ...BUY, '--output', 'front.jpg']);
  await cal.json(['download', id, '--original', '--output', 'as-published.jpg']);

  expect(bought.stdout).toContain('given the present caption');
  expect(await exifTool(desk.path('front.jpg'))).toMatchObject({
    'IPTC:Caption-Abstract': 'Borg',
    'XMP-iptcExt:PersonInImage': ['Anna Borg', 'Li Wei'],
  });
  expect(read('as-published.jpg')).toEqual(read('goal.jpg'));
  const known = { published: true, differsBy: 'caption', asset: { id } };
  expect(await cal.json(['verify', 'front.jpg'])).toMatchObject({ ...known, corrections: [] });

  await pia.json(['correct', id, '--credit', 'NTB']);
  expect(await cal.json(['verify', 'front.jpg'])).toMatchObject({
    ...known,
    corrections: [{ version: 3 }],
    unchecked: [],
  });
  const added = ['-XMP:Country=Elsewhere', '-EXIF:ImageDescription=Berg arrested'];
  await runExifTool('-overwrite_original', ...added, desk.path('front.jpg'));
  expect((await cal.run(['verify', 'front.jpg'])).stdout).toMatch(/UNCHECKED.*caption, country/s);
  await runExifTool(
    '-overwrite_original',
    '-XMP:Description=Somebody else',
    desk.path('front.jpg'),
  );
  expect(await cal.run(['verify', 'front.jpg'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`image data of ${id}, but text that the asset has never had`),
  });
});

test('a signed photo comes as it is, with a sidecar that replaces no file', async () => {
  const flags = [...OFFER, '--caption', 'Borg', '--digital-source-type', 'trainedAlgorithmicMedia'];
  const { id } = await pia.json([
    'publish',
    await shoot('signed.jpg', signatureSegment()),
    ...flags,
  ]);
  await cal.json(['buy', id, ...BUY]);
  mkdirSync(desk.path('in'));
  writeFileSync(desk.path('in/signed.xmp'), 'Hers');

  expect(await cal.run(['download', id, '-o', 'in'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('signed.xmp'),
  });
  expect(readdirSync(desk.path('in'))).toEqual(['signed.xmp']);
  const { stdout } = await cal.run(['download', id, '-o', 'in', '--force']);

  expect(stdout).toMatch(/present caption is in in\/signed\.xmp.*AI-generated/s);
  expect(read('in/signed.jpg')).toEqual(read('signed.jpg'));
  expect(await exifTool(desk.path('in/signed.xmp'))).toMatchObject({
    'XMP-dc:Description': 'Borg',
  });
  expect((await cal.run(['search', id])).stdout).toContain('[AI-generated] Borg');

  const other = await pia.json(['publish', await shoot('other.jpg'), ...OFFER]);
  await pia.json(['download', other.id, '-o', 'in/signed.jpg', '--force']);
  expect(readdirSync(desk.path('in'))).toEqual(['signed.jpg']);
});

test('a line break in a path, or two downloads at once, change nothing', async () => {
  mkdirSync(desk.path('a\nb'));
  const file = await shoot('a\nb/located.jpg', exifSegment(gpsField()));
  const { id, warnings } = await pia.json(['publish', file, ...OFFER, '--caption', 'Borg']);
  const download = () => pia.json(['download', id, '-o', 'a\nb/copy.jpg', '--force']);

  expect(warnings).toEqual([expect.stringContaining('was removed')]);
  expect(await Promise.all([download(), download()])).toMatchObject(
    Array(2).fill({ captioned: true, sidecar: null }),
  );
});

test('a position never leaves her computer, and her own copy is still known', async () => {
  const file = await shoot('home.jpg', exifSegment(gpsField()));
  const position = gpsField().fields[0].value;
  const sent: Buffer[] = [];
  const { url } = await listen(async (response, { url: path, headers, body }) => {
    sent.push(body);
    const reply = await fetch(desk.serve().url + path, {
      headers,
      ...(body.length > 0 && { method: 'POST', body }),
    });
    response.writeHead(reply.status).end(Buffer.from(await reply.arrayBuffer()));
  });

  const asset = await pia.json(['publish', file, ...OFFER, '--gateway', url]);

  expect(asset.fileName).toBe('home.jpg');
  expect([read(file).includes(position), Buffer.concat(sent).includes(position)]).toEqual([
    true,
    false,
  ]);
  expect((await pia.run(['publish', file, ...OFFER])).stdout).toContain(
    `${asset.id}  already published`,
  );
  expect(await pia.json(['verify', file])).toMatchObject({
    differsBy: 'position',
    asset: { id: asset.id },
  });

  const retouched = await shoot('retouched.jpg', exifSegment(gpsField()));
  expect((await pia.json(['correct', asset.id, '--file', retouched])).sha256).not.toBe(
    sha256Hex(read(retouched)),
  );
  const kept = await shoot('kept.jpg', exifSegment(gpsField()));
  expect((await pia.json(['publish', kept, ...OFFER, '--gps', 'keep'])).sha256).toBe(
    sha256Hex(read(kept)),
  );
});

test('a sealed publication loses its position too', async () => {
  await pia.json(['sealed', 'open', 'scoops']);
  const file = await shoot('scoop.jpg', exifSegment(gpsField()));
  const publish = () => pia.json(['sealed', 'publish', 'scoops', file, '--topic', 'sport']);

  const first = await publish();

  expect(first.warnings).toEqual([expect.stringContaining('was removed')]);
  expect(first.asset.bytes).toBeLessThan(read(file).length);
  expect(await publish()).toMatchObject({ created: false, asset: { id: first.asset.id } });
});

test('a cut download goes on where it was, within a run and in the next', async () => {
  const PIECE = 100_000;
  const content = randomBytes(10 * PIECE);
  writeFileSync(desk.path('large.bin'), content);
  const { id } = await pia.json(['publish', 'large.bin', '--kind', 'file', ...OFFER]);
  let [sentBytes, allowedBytes] = [0, 6 * PIECE];
  const { url } = await listen(async (response, { url: path, headers }) => {
    const reply = await fetch(desk.serve().url + path, { headers });
    const whole = Buffer.from(await reply.arrayBuffer());
    response.writeHead(reply.status, { 'content-length': whole.length });
    if (!path.includes('/original')) return void response.end(whole);
    const piece = whole.subarray(0, Math.min(PIECE, allowedBytes - sentBytes));
    sentBytes += piece.length;
    response.write(piece, () => response.socket.end());
  });
  mkdirSync(desk.path('cut'));
  const download = () => pia.run(['download', id, '-o', 'cut', '--gateway', url]);

  expect((await download()).status).toBe(3);
  allowedBytes = Infinity;
  expect((await download()).status).toBe(0);

  expect(filesIn(desk.path('cut')).map((path) => sha256Hex(readFileSync(path)))).toEqual([
    sha256Hex(content),
  ]);
  expect(sentBytes).toBeLessThan(1.5 * content.length);
});

test('search takes a minus, and says when it has more than it shows', async () => {
  for (const caption of ['Zebra', 'Zebra frame', 'Zebra Vienna']) {
    await pia.json([
      'publish',
      await shoot(`${caption}.jpg`),
      ...OFFER,
      '--caption',
      caption,
      '--city',
      'Graz',
    ]);
  }

  expect(
    await cal.lines(['search', 'zebras', '-frame', '-Vienna', '--city', 'graz']),
  ).toMatchObject([{ caption: 'Zebra' }]);
  const stderrAt = async (limit: string) =>
    (await cal.run(['search', 'zebra', '--json', '--limit', limit])).stderr;
  expect(JSON.parse(await stderrAt('2')).warning).toContain('more match');
  expect(await stderrAt('3')).toBe('');
});
