import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { xmpList, xmpPacket } from '../../test/support/photo-files';
import { withSidecars } from './sidecars';

const FLAGS = { topics: ['sport'], editorial: 5 };
const captioned = (caption: string, attributes = '') =>
  xmpPacket(xmpList('dc:description', 'Alt', caption), attributes);

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'hps-sidecars-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function read(photo: string, sidecars: Record<string, Buffer | string>, flags = {}) {
  for (const [name, content] of Object.entries(sidecars))
    writeFileSync(join(folder, name), content);
  writeFileSync(join(folder, photo), 'a photo');
  return withSidecars(join(folder, photo), { ...FLAGS, ...flags });
}

test.each(['Zoë.1.xmp', 'ZOË.1.XMP', 'Zoë.1.jpg.xmp', 'zoe\u0308.1.JPG.Xmp'])(
  '%s is the sidecar of Zoë.1.jpg',
  async (name) => {
    expect(await read('Zoë.1.jpg', { [name]: captioned('2024'), 'Zoë.xmp': 'another' })).toEqual({
      listing: { ...FLAGS, caption: '2024' },
      warnings: [],
    });
  },
);

test('flags win over NAME.jpg.xmp, which wins over NAME.xmp, field by field', async () => {
  const sidecars = {
    'a.xmp': captioned('shared', 'photoshop:Credit="Agency" photoshop:Headline="Old"'),
    'a.jpg.xmp': captioned('own'),
  };
  const { listing } = await read('a.jpg', sidecars, { title: 'Given' });
  expect(listing).toEqual({ ...FLAGS, caption: 'own', credit: 'Agency', title: 'Given' });
});

test('a sidecar may be UTF-16 of either byte order', async () => {
  const little = Buffer.from(`\ufeff${captioned('東京').toString()}`, 'utf16le');
  const sidecars = { 'a.xmp': little, 'b.xmp': Buffer.from(little).swap16() };
  expect((await read('a.jpg', sidecars)).listing.caption).toBe('東京');
  expect((await read('b.jpg', {})).listing.caption).toBe('東京');
});

test.each([
  ['empty', ''],
  ['not XML', 'caption: goal'],
  ['other XML', '<html><body>RDF?</body></html>'],
  ['cut short', captioned('Goal').subarray(0, -45)],
])('a sidecar that is %s stops its photo', async (_, content) => {
  await expect(read('a.jpg', { 'a.xmp': content })).rejects.toThrow('a.xmp cannot be read');
});
