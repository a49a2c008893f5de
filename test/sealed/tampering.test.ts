import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { OwnFeed, SealedReadOptions } from '../../client';
import { listen, nothingHere } from '../../support/http-server';
import { LocalCache } from '../../client/sealed/local-cache';
import { uint32 } from '../../confidential/bytes';
import { filesIn, useGateway } from '../http/fixture';
import {
  all,
  hashesIn,
  captionsIn,
  type Device,
  failure,
  useSealedPeople,
} from '../support/sealed-people';

interface Entry {
  sequence: number;
  header: Buffer;
  body: Buffer;
}
type Entries = [grant: Entry, first: Entry, second: Entry, third: Entry];

const market = useGateway();
const people = useSealedPeople(() => market);

let feed: OwnFeed;
let member: Device;
let genuine: Entries;
let ofAnotherFeed: Entries;
let originals: string[];

async function entriesOf({ folder }: Device, { id }: OwnFeed): Promise<Entries> {
  const cache = (await LocalCache.all(folder)).find((held) => held.id === id)!;
  const entries = [1, 2, 3, 4].map(async (sequence) => {
    const { bytes, body } = (await cache.header(sequence))!;
    const file = body ? readFileSync(cache.bodies.pathOf(body)) : Buffer.alloc(0);
    return { sequence, header: bytes, body: file };
  });
  return (await Promise.all(entries)) as Entries;
}

beforeAll(async () => {
  const pia = await people.photographer();
  feed = await pia.sealed.open('scoops');
  [member] = await people.members(feed, '');
  const other = await pia.sealed.open('other');
  await people.members(other, '');
  originals = [];
  for (const caption of ['First', 'Second', 'Third']) {
    originals.push((await people.publish(feed, caption, { bytes: randomBytes(150_000) })).sha256);
    await people.publish(other, caption);
  }
  [genuine, ofAnotherFeed] = [await entriesOf(pia, feed), await entriesOf(pia, other)];
});

/** The member as it was before it had read anything. */
async function unread(): Promise<Device> {
  const copy = await people.device(member.user);
  cpSync(member.folder, copy.folder, { recursive: true });
  return copy;
}

function packOf(entries: Entry[], id = feed.id): Buffer {
  const parts = entries.flatMap(({ sequence, header, body }) => [
    ...[sequence, header.length, body.length].map(uint32),
    header,
    body,
  ]);
  return Buffer.concat([Buffer.from(`HPSP\x01${id}`), ...parts, Buffer.alloc(12)]);
}

const SOURCES = {
  pack: (reader: Device, entries: Entry[], options?: SealedReadOptions) =>
    reader.read(feed, { ...options, source: people.file(packOf(entries)) }),

  async peer(reader: Device, entries: Entry[], options?: SealedReadOptions) {
    const server = await listen(({ url, res }) => {
      const [, number, part] = /entries\/(\d+)\/(header|body)$/.exec(url.pathname) ?? [];
      if (!part) {
        const after = Number(url.searchParams.get('after'));
        const items = entries.map(({ sequence }) => sequence).filter((one) => one > after);
        return Promise.resolve({ items, cursor: Math.max(after, ...items), more: false });
      }
      const bytes = entries.find(({ sequence }) => sequence === Number(number))?.[
        part as 'header' | 'body'
      ];
      if (!bytes?.length) throw nothingHere();
      res.end(bytes);
      return Promise.resolve(undefined);
    }, {});
    return reader.read(feed, { ...options, source: server.url }).finally(() => server.close());
  },
};

function flipped(bytes: Buffer, at: number): Buffer {
  const copy = Buffer.from(bytes);
  copy[(at + copy.length) % copy.length]! ^= 1;
  return copy;
}

const second =
  (change: (entry: Entry) => Partial<Entry>) =>
  ([grant, first, entry, third]: Entries) => [grant, first, { ...entry, ...change(entry) }, third];

const savedBy = ({ output }: Device) => (existsSync(output) ? readdirSync(output).sort() : []);
const draftsOf = ({ home }: Device) => filesIn(home).filter((path) => /^\./.test(basename(path)));

const BAD_HEADER = failure('damaged', /^Entry 3 from .+ is refused: it was altered or cut short/);
const BAD_BODY = failure('damaged', /^The file of entry 3 from .+ is refused/);
const DISORDER = failure('out_of_order', /repeats entries, or has them out of order/);

/** Each with the refusal, and how many sound publications come before it. */
const FAULTS: [string, (entries: Entries) => Entry[], object, number][] = [
  ['an altered header', second(({ header }) => ({ header: flipped(header, 40) })), BAD_HEADER, 1],
  ['a bad signature', second(({ header }) => ({ header: flipped(header, -1) })), BAD_HEADER, 1],
  ['a cut header', second(({ header }) => ({ header: header.subarray(0, -1) })), BAD_HEADER, 1],
  ['an altered body', second(({ body }) => ({ body: flipped(body, -1) })), BAD_BODY, 1],
  ['a cut body', second(({ body }) => ({ body: body.subarray(0, 100_000) })), BAD_BODY, 1],
  ['a longer body', second(({ body }) => ({ body: Buffer.concat([body, body]) })), BAD_BODY, 1],
  ['a replayed body', second(() => ({ body: genuine[1].body })), BAD_BODY, 1],
  [
    'a reordered body',
    second(({ body }) => ({
      body: Buffer.concat([body.subarray(65_552), body.subarray(0, 65_552)]),
    })),
    BAD_BODY,
    1,
  ],
  [
    'a withheld body',
    second(() => ({ body: Buffer.alloc(0) })),
    failure('missing', /lacks the file of entry 3/),
    1,
  ],
  [
    'an entry replayed under the next number',
    second(() => ({ ...genuine[1], sequence: 3 })),
    failure('out_of_order', /it is entry 2, replayed or out of order/),
    1,
  ],
  [
    "an entry of the publisher's other feed",
    second(() => ofAnotherFeed[2]),
    failure('damaged', /it belongs to another feed/),
    1,
  ],
  [
    'a withheld entry',
    ([grant, first, , third]) => [grant, first, third],
    failure('gap', /has passed over 1 publication for you/),
    1,
  ],
  ['a change of order', ([a, b, c, d]) => [a, b, d, c], DISORDER, 0],
  ['a repeated entry', ([a, b, c, d]) => [a, b, b, c, d], DISORDER, 0],
];

describe.each(Object.entries(SOURCES))('from a %s', (_, read) => {
  test.each(FAULTS)('%s is refused, and leaves nothing', async (_, spoil, refusal, sound) => {
    const reader = await unread();
    await expect(read(reader, spoil(genuine))).rejects.toMatchObject(refusal);
    const first = `${feed.title.replace('/', '-')}-2-story.bin`;
    expect(savedBy(reader)).toEqual(sound ? [first, `${first}.json`] : []);
    expect(draftsOf(reader)).toEqual([]);
    expect(hashesIn(await read(reader, genuine))).toEqual(originals.slice(sound));
  });

  test('what was read before is not delivered again', async () => {
    const reader = await unread();
    expect(hashesIn(await read(reader, genuine))).toEqual(originals);
    expect(await read(reader, genuine)).toEqual([]);
    expect(await reader.read(feed)).toEqual([]);
  });

  test('damage can be skipped, and is then reported', async () => {
    const spoilt = second(({ body }) => ({ body: flipped(body, 0) }))(genuine);
    const events = await read(await unread(), spoilt, { skipLost: true });
    expect(events.map(({ type }) => type)).toEqual([
      'answer',
      'publication',
      'lost',
      'publication',
    ]);
    expect(captionsIn(events)).toEqual(['First', 'Third']);
  });

  test('withheld keys are reported, and the market makes them good', async () => {
    const reader = await unread();
    const [grant, , ...rest] = genuine;
    expect(await read(reader, [grant, ...rest])).toMatchObject([
      { type: 'answer' },
      { type: 'incomplete', sequence: 1 },
    ]);
    expect(hashesIn(await reader.read(feed))).toEqual(originals);
  });
});

test.each<[string, () => Buffer, RegExp]>([
  ['is cut short', () => packOf(genuine).subarray(0, -20), /cut short/],
  ['has more after its end', () => Buffer.concat([packOf(genuine), Buffer.of(0)]), /altered/],
  ['is empty', () => Buffer.alloc(0), /is refused/],
  ['is no pack', () => randomBytes(100), /is refused/],
  ['is of another feed', () => packOf(genuine, 'a'.repeat(20)), /holds another feed/],
])('a pack that %s is refused whole', async (_, bytes, message) => {
  const reader = await unread();
  await expect(reader.read(feed, { source: people.file(bytes()) })).rejects.toMatchObject(
    failure('damaged', message),
  );
  expect(savedBy(reader)).toEqual([]);
});

test('a ciphertext that has rotted in the cache is refused, and then fetched again', async () => {
  const reader = await unread();
  await reader.read(feed);
  for (const path of filesIn(join(reader.folder, 'feeds', feed.id, 'bodies'))) {
    if (readFileSync(path).equals(genuine[1].body))
      writeFileSync(path, flipped(genuine[1].body, -1));
  }
  await expect(reader.read(feed, { restart: true })).rejects.toMatchObject({ code: 'damaged' });
  expect(hashesIn(await reader.read(feed))).toEqual(originals);
});

test.each([
  ['reading', (reader: Device) => reader.read(feed, { restart: true })],
  ['mirroring', (reader: Device) => all(reader.sealed.mirror(feed.title))],
])('a header that has rotted in the cache is replaced by %s it again', async (_, fetchAgain) => {
  const reader = await unread();
  await reader.read(feed);
  const [cache] = await LocalCache.all(reader.folder);
  writeFileSync(cache!.headerPath(3), flipped(genuine[2].header, 40));
  await fetchAgain(reader);
  const path = people.freshPath();
  await reader.sealed.pack(feed.title, path);
  expect(readFileSync(path).equals(packOf(genuine))).toBe(true);
});
