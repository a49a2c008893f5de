import fc from 'fast-check';
import {
  anyEntry,
  anyMarket,
  FILE,
  ID,
  item,
  MARKET,
  NETWORK,
  PHOTO,
  RUNS,
} from '../test/ninjs/entries';
import { NO_TEXT } from './asset';
import { FeedEntry } from './feed';
import { Ninjs, toNinjs } from './ninjs';

const ADDRESS = `http://127.0.0.1:8080/v1/assets/${ID}`;

function fact({ altIds }: Ninjs, name: string): string | undefined {
  return altIds.find(({ role }) => role === `hyperpubsub:${name}`)?.value;
}

test('a published photo has all that a desk reads', () => {
  expect(item()).toStrictEqual({
    standard: {
      name: 'ninjs',
      version: '3.1',
      schema: 'http://www.iptc.org/std/ninjs/ninjs-schema_3.1.json#',
    },
    uri: `urn:hyperpubsub:${NETWORK}:asset:${ID}`,
    type: 'picture',
    version: '1',
    firstCreated: '2027-01-31T17:00:00.000Z',
    versionCreated: '2027-01-31T17:00:00.000Z',
    contentCreated: '2027-01-31T17:58:03+01:00',
    embargoedUntil: '2027-01-31T20:00:00.000Z',
    pubStatus: 'usable',
    edNote: 'No sales in Spain',
    headlines: [{ role: 'main', value: 'Late winner' }],
    descriptions: [
      { role: 'caption', value: 'The ball crosses the line.' },
      { role: 'creditline', value: 'Roth/Pitchside' },
    ],
    by: 'Pia Roth',
    copyrightNotice: '© 2027 Pia Roth',
    usageTerms: 'Editorial use only',
    subjects: [
      { name: 'sport/football', rel: 'topic' },
      { name: 'goal', rel: 'keyword' },
      { name: 'Köln', rel: 'keyword' },
    ],
    renditions: [
      {
        name: 'original',
        href: `${ADDRESS}/original?version=1`,
        contentType: 'image/png',
        width: 4000,
        height: 3000,
        sizeInBytes: 812_345,
      },
      { name: 'preview', href: `${ADDRESS}/preview?version=1`, contentType: 'image/jpeg' },
      {
        name: 'thumbnail',
        href: `${ADDRESS}/preview?version=1&size=thumbnail`,
        contentType: 'image/jpeg',
      },
    ],
    altIds: [
      { role: 'hyperpubsub:asset', value: ID },
      { role: 'hyperpubsub:cursor', value: '7' },
      { role: 'hyperpubsub:entry', value: 'published' },
      { role: 'hyperpubsub:status', value: 'available' },
      { role: 'hyperpubsub:photographer', value: 'pia' },
      { role: 'hyperpubsub:fileName', value: 'goal.png' },
      { role: 'hyperpubsub:sha256', value: PHOTO.sha256 },
      { role: 'hyperpubsub:takenAt', value: '2027-01-31T17:58:03+01:00' },
      { role: 'hyperpubsub:price:editorial', value: '50' },
      { role: 'hyperpubsub:price:exclusive', value: '2000' },
    ],
  });
});

test('what is unknown is left out, and the account is credited', () => {
  const bare = item({ ...NO_TEXT, embargo: null });

  expect(Object.keys(bare).join(' ')).toBe(
    'standard uri type version firstCreated versionCreated pubStatus descriptions by subjects renditions altIds',
  );
  expect(bare).toMatchObject({ by: 'pia', descriptions: [{ role: 'creditline', value: 'pia' }] });
});

test('a correction is a later version of the same item, with its reason', () => {
  const updatedAt = '2027-01-31T18:00:00.000Z';
  const corrected = item(
    { version: 2, updatedAt, reason: 'Wrong scorer', editedBy: 'cal' },
    'corrected',
  );

  expect(corrected).toMatchObject({
    uri: item().uri,
    version: '2',
    pubStatus: 'usable',
    firstCreated: PHOTO.publishedAt,
    versionCreated: updatedAt,
    edNote:
      'CORRECTION: This version replaces the earlier ones.\nReason: Wrong scorer\nNo sales in Spain',
  });
  expect(corrected.renditions?.[0]?.href).toBe(`${ADDRESS}/original?version=2`);
  expect(fact(corrected, 'editedBy')).toBe('cal');
});

test('a kill cancels the item, and leaves nothing to fetch or buy', () => {
  const killed = item({ version: 2, status: 'killed', reason: 'Staged' }, 'killed');

  expect(killed).toMatchObject({
    uri: item().uri,
    pubStatus: 'canceled',
    edNote: 'KILL: Do not use any version of this item.\nReason: Staged',
  });
  expect(killed).not.toHaveProperty('renditions');
  expect(fact(killed, 'price:editorial')).toBeUndefined();
});

test.each([
  ['withdrawn', /^WITHDRAWN FROM SALE/],
  ['corrected', /^CORRECTION/],
] as const)('a withdrawn photo stays usable but has no prices when %s', (type, note) => {
  const withdrawn = item({ version: 2, status: 'withdrawn' }, type);

  expect(withdrawn).toMatchObject({ pubStatus: 'usable', edNote: expect.stringMatching(note) });
  expect(withdrawn.renditions).toHaveLength(3);
  expect(fact(withdrawn, 'status')).toBe('withdrawn');
  expect(fact(withdrawn, 'price:editorial')).toBeUndefined();
});

test('new prices are not called a correction', () => {
  const repriced = item({ version: 2, prices: { ...PHOTO.prices, editorial: 40 } }, 'repriced');

  expect(repriced.edNote).toMatch(/^NEW PRICES/);
  expect(fact(repriced, 'price:editorial')).toBe('40');
});

test('a file is not a picture, and has previews only with a cover', () => {
  expect(item(FILE)).not.toHaveProperty('type');
  expect(item(FILE).renditions).toStrictEqual([
    {
      name: 'original',
      href: `${ADDRESS}/original?version=1`,
      contentType: 'application/octet-stream',
      sizeInBytes: 812_345,
    },
  ]);
  expect(item({ ...FILE, cover: 'c'.repeat(64) }).renditions).toHaveLength(3);
});

test('the uri depends on the market and the links on the gateway', () => {
  const entry: FeedEntry = { cursor: 7, type: 'published', asset: PHOTO };
  const proxied = toNinjs(entry, { ...MARKET, baseUrl: 'https://photos.example/market/' });

  expect(proxied.uri).toBe(item().uri);
  expect(proxied.renditions?.[0]?.href).toBe(
    `https://photos.example/market/v1/assets/${ID}/original?version=1`,
  );
  expect(toNinjs(entry, { ...MARKET, network: 'm'.repeat(20) }).uri).not.toBe(item().uri);
});

test.each([
  ['2027', undefined],
  ['2027-01', undefined],
  ['2027-01-31', undefined],
  ['2027-01-31T17:58:03', undefined],
  ['2027-01-31T17:58:03Z', '2027-01-31T17:58:03Z'],
  ['2027-01-31T17:58-05:00', '2027-01-31T17:58:00-05:00'],
  ['2028-02-29T12:00:00Z', '2028-02-29T12:00:00Z'],
  ['2027-02-29T12:00:00Z', undefined],
  ['2027-01-31T17:58:61Z', undefined],
  ['2027-01-31T17:58:03+25:00', undefined],
])('taken at %s, the content was created at %s', (takenAt, contentCreated) => {
  expect(item({ takenAt }).contentCreated).toBe(contentCreated);
  expect(fact(item({ takenAt }), 'takenAt')).toBe(takenAt);
});

test('every item is what the documented type says, and no more', () => {
  fc.assert(
    fc.property(anyEntry, anyMarket, (entry, market) => {
      const made = toNinjs(FeedEntry.parse(entry), market);
      expect(Ninjs.parse(made)).toStrictEqual(made);
    }),
    RUNS,
  );
});
