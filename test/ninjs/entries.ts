import fc from 'fast-check';
import { type Asset, NO_CREDENTIALS, NO_DETAILS } from '../../protocol/asset';
import { FeedEntry } from '../../protocol/feed';
import { type Ninjs, toNinjs } from '../../protocol/ninjs';
import { SOURCE_TYPES } from '../../protocol/source-type';

export const NETWORK = 'n'.repeat(20);
export const ID = 'a'.repeat(20);
export const MARKET = { network: NETWORK, baseUrl: 'http://127.0.0.1:8080' };

export const PHOTO: Asset = {
  id: ID,
  version: 1,
  status: 'available',
  photographer: 'pia',
  kind: 'photo',
  sha256: 'f'.repeat(64),
  bytes: 812_345,
  format: 'png',
  width: 4000,
  height: 3000,
  fileName: 'goal.png',
  title: 'Late winner',
  caption: 'The ball crosses the line.',
  keywords: ['goal', 'Köln'],
  creator: 'Pia Roth',
  credit: 'Roth/Pitchside',
  copyright: '© 2027 Pia Roth',
  instructions: 'No sales in Spain',
  usageTerms: 'Editorial use only',
  takenAt: '2027-01-31T17:58:03+01:00',
  ...NO_DETAILS,
  topics: ['sport/football'],
  prices: { editorial: 50, commercial: null, exclusive: 2000 },
  embargo: '2027-01-31T20:00:00.000Z',
  cover: null,
  publishedAt: '2027-01-31T17:00:00.000Z',
  updatedAt: '2027-01-31T17:00:00.000Z',
  reason: null,
  editedBy: null,
  credentials: NO_CREDENTIALS,
};

export const FILE = { kind: 'file', format: null, width: null, height: null } as const;

export function item(changes: Partial<Asset> = {}, type: FeedEntry['type'] = 'published'): Ninjs {
  return toNinjs({ cursor: 7, type, asset: { ...PHOTO, ...changes } }, MARKET);
}

const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { freq: 3 });
const anyText = fc.string({ unit: 'grapheme', minLength: 1 });
const anyInstant = fc
  .date({ min: new Date(0), max: new Date('9999-01-01'), noInvalidDate: true })
  .map((date) => date.toISOString());
const anyNumber = fc.integer({ min: 1, max: 10_000 });

/** All that the ledger accepts, which includes days and zones that do not exist. */
const anyTakenAt = fc.oneof(
  fc.stringMatching(/^\d{4}(-0[1-9](-[12]\d(T1\d:[0-5]\d(:[0-6]\d)?)?)?)?$/),
  fc.stringMatching(/^\d{4}-0[1-4]-(2[89]|3[01])T23:59(:[056]\d)?(Z|[+-][0-2]\d:[0-6]\d)$/),
);

export const anyEntry: fc.Arbitrary<FeedEntry> = fc
  .record({
    cursor: fc.maxSafeNat(),
    type: fc.constantFrom(...FeedEntry.shape.type.options),
    shape: fc.constantFrom({}, FILE, { ...FILE, cover: 'c'.repeat(64) }),
    fields: fc.record({
      id: fc.stringMatching(/^[0-9a-z]{20}$/),
      version: anyNumber,
      photographer: fc.constantFrom('pia', 'søren', '写真家'),
      fileName: fc.constantFrom('goal.png', '100% #1 ö?.png'),
      title: maybe(anyText),
      caption: maybe(anyText),
      keywords: fc.array(anyText),
      creator: maybe(anyText),
      credit: maybe(anyText),
      copyright: maybe(anyText),
      instructions: maybe(anyText),
      usageTerms: maybe(anyText),
      takenAt: maybe(anyTakenAt),
      event: maybe(anyText),
      location: maybe(anyText),
      city: maybe(anyText),
      state: maybe(anyText),
      country: maybe(anyText),
      people: fc.array(anyText),
      jobId: maybe(anyText),
      digitalSourceType: maybe(fc.constantFrom(...SOURCE_TYPES)),
      topics: fc.subarray(['sport', 'sport/ice hockey', 'météo'], { minLength: 1 }),
      prices: fc.record({
        editorial: maybe(anyNumber),
        commercial: anyNumber,
        exclusive: maybe(anyNumber),
      }),
      embargo: maybe(anyInstant),
      publishedAt: anyInstant,
      updatedAt: anyInstant,
      reason: maybe(anyText),
    }),
  })
  .map(({ cursor, type, shape, fields }) => {
    const status = type === 'killed' || type === 'withdrawn' ? type : 'available';
    return { cursor, type, asset: { ...PHOTO, ...shape, ...fields, status } };
  });

export const anyMarket = fc
  .constantFrom('http://127.0.0.1:8080', 'http://[::1]:8080', 'https://photos.example/market/')
  .map((baseUrl) => ({ network: NETWORK, baseUrl }));

export const RUNS = { seed: 1, numRuns: 2000 };
