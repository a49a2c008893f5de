import { randomUUID } from 'node:crypto';
import { Identity } from '../../confidential/identity';
import type { InputOf } from '../../protocol/actions';
import { sha256Hex } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import { type Appended, feedId, SEALED_LIMITS } from '../../protocol/sealed';
import { someLetter } from '../support/sealed-entries';
import { codeOf, type Signer, type TestMarket, valueOf } from './market';

// The ledger has no files, and leaves the signatures of charters and headers to gateways and readers.

const NONE = 'z'.repeat(20);
const TERMS: InputOf<'sealed.open'> = {
  name: 'scoops',
  mode: 'srv',
  about: null,
  keys: new Identity().keys,
  signature: 'A'.repeat(86),
};

const blob = (bytes = 100) => ({ sha256: sha256Hex(randomUUID()), bytes });

const entryAfter = (feed: string, before?: Appended): Appended => ({
  feed,
  sequence: (before?.sequence ?? 0) + 1,
  previous: before?.header.sha256 ?? null,
  header: blob(),
  body: blob(),
  abstract: null,
});

export function sealedTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  let [pia, sam, cal]: Signer[] = [];
  beforeAll(async () => {
    market = getMarket();
    [pia, sam, cal] = await market.register('photographer', 'photographer', 'customer');
  });

  const open = (by: Signer, changes = {}) =>
    market.sign(by, 'sealed.open', { ...TERMS, ...changes });
  const append = (entry: Appended, by = pia) => market.sign(by, 'sealed.append', entry);
  const write = (feed: string, sealed: string, by = cal) =>
    market.sign(by, 'sealed.write', { feed, sealed });
  const codes = async (...requests: string[]) =>
    (await market.settle('photos', requests)).map(codeOf);
  const newFeed = async (changes = {}) =>
    (await market.act(pia, 'sealed.open', { ...TERMS, name: randomUUID(), ...changes })).feed;
  const feedsOf = ({ name: publisher }: Signer, page = {}) =>
    market.reader.query('photos', 'SealedFeeds', { publisher, ...page });
  const stateOf = async (feed: string) => (await feedsOf(pia)).items.find(({ id }) => id === feed);
  const entriesOf = (feed: string, page = {}) =>
    market.reader.query('photos', 'SealedEntries', { feed, ...page });
  const inboxOf = (feed: string, page = {}) =>
    market.reader.query('photos', 'SealedInbox', { feed, ...page });

  test('one is opened once, and a name is taken only for its publisher and keys', async () => {
    const charter = { network: market.genesis.network, publisher: sam.name, ...TERMS };
    const id = feedId(charter);
    const [made, again, ...others] = await market.settle('photos', [
      open(sam),
      open(sam),
      open(sam, { mode: 'rv', signature: `${'B'.repeat(85)}A` }),
      open(sam, { name: 'Not a name' }),
      open(cal),
      open(pia),
      open(sam, { keys: new Identity().keys }),
    ]);
    expect([made, again].map(valueOf)).toEqual(
      [true, false].map((created) => ({ created, feed: id })),
    );
    expect(others.map(codeOf)).toEqual([
      'name_taken',
      'invalid_input',
      'role_forbidden',
      'ok',
      'ok',
    ]);
    const { items } = await feedsOf(sam);
    expect(items).toHaveLength(2);
    expect(items).toContainEqual({
      id,
      ...charter,
      openedAt: expect.any(String),
      sequence: 0,
      head: null,
    });
  });

  test('an account has a bounded number, which come in pages', async () => {
    const [busy] = await market.register('photographer');
    const most = SEALED_LIMITS.feedsPerAccount;
    const requests = Array.from({ length: most }, (_, index) => open(busy, { name: `n${index}` }));
    expect(await codes(...requests)).toEqual(Array(most).fill('ok'));
    expect(await codes(open(busy), open(busy, { name: 'n0' }))).toEqual(['limit_reached', 'ok']);

    const first = await feedsOf(busy, { limit: most - 1 });
    const rest = await feedsOf(busy, { after: first.cursor });
    expect([first.more, rest.more]).toEqual([true, false]);
    const all = await market.reader.query('photos', 'SealedFeeds', { limit: LIMITS.pageItems });
    const own = all.items.filter(({ publisher }) => publisher === busy.name);
    expect(own).toHaveLength(most);
    expect([...first.items, ...rest.items]).toEqual(own);
  });

  test('only its publisher appends', async () => {
    const feed = await newFeed();
    const entry = entryAfter(feed);
    expect(
      await codes(
        append(entry, sam),
        append(entry, cal),
        append(entryAfter(NONE)),
        append(entry),
        append(entry, sam),
      ),
    ).toEqual(['not_owner', 'role_forbidden', 'not_found', 'ok', 'not_owner']);
  });

  test('entries form one chain, and a repeat changes nothing', async () => {
    const feed = await newFeed();
    const first = entryAfter(feed);
    const second = { ...entryAfter(feed, first), body: null };
    const third = entryAfter(feed, second);
    expect(await codes(append(second), append(first), append(second))).toEqual([
      'feed_forked',
      'ok',
      'ok',
    ]);

    const forks = [
      entryAfter(feed),
      entryAfter(feed, first),
      { ...third, sequence: 4 },
      { ...third, previous: first.header.sha256 },
      { ...third, previous: null },
    ];
    const [repeat, ...refused] = await market.settle(
      'photos',
      [first, ...forks].map((entry) => append(entry)),
    );
    expect(valueOf(repeat)).toEqual({ created: false, feed, sequence: 1 });
    expect(refused).toMatchObject(
      forks.map(() => ({ refusal: { code: 'feed_forked', data: { sequence: 2 } } })),
    );

    await market.act(pia, 'sealed.append', third);
    expect(await stateOf(feed)).toMatchObject({ sequence: 3, head: third.header.sha256 });
    expect(await entriesOf(feed, { limit: 2 })).toMatchObject({
      items: [first, second],
      cursor: 2,
      more: true,
    });
    expect(await entriesOf(feed, { after: 2 })).toMatchObject({
      items: [third],
      cursor: 3,
      more: false,
    });
  });

  test('of two devices that append at once, one wins', async () => {
    const feed = await newFeed();
    const rivals = [entryAfter(feed), entryAfter(feed)];
    const requests = rivals.map((entry) => append(entry));
    await Promise.allSettled(requests.map((request) => market.apply('photos', [request])));
    const outcomes = await codes(...requests);
    expect([...outcomes].sort()).toEqual(['feed_forked', 'ok']);
    expect((await entriesOf(feed)).items).toMatchObject([rivals[outcomes.indexOf('ok')]]);
  });

  test('the largest feed and entry are stored whole, and larger ones are refused', async () => {
    const text = '写'.repeat(SEALED_LIMITS.abstractLength);
    const terms = { name: '写'.repeat(LIMITS.nameLength), about: text };
    const feed = await newFeed(terms);
    const largest = {
      ...entryAfter(feed),
      header: blob(SEALED_LIMITS.headerBytes),
      body: blob(LIMITS.uploadBytes),
      abstract: text,
    };
    expect(
      await codes(
        open(pia, { about: `${text}a` }),
        append({ ...largest, abstract: `${text}a` }),
        append({ ...largest, header: blob(SEALED_LIMITS.headerBytes + 1) }),
        append({ ...largest, body: blob(LIMITS.uploadBytes + 1) }),
        append(largest),
      ),
    ).toEqual([...Array(4).fill('invalid_input'), 'ok']);
    expect(await stateOf(feed)).toMatchObject(terms);
    expect((await entriesOf(feed)).items).toMatchObject([largest]);
  });

  test('letters are numbered for each feed, and a repeated request adds none', async () => {
    const [feed, other] = [await newFeed(), await newFeed()];
    const [a, b, c] = [someLetter(), someLetter(), someLetter()];
    const first = write(feed, a);
    const outcomes = await market.settle('photos', [
      first,
      write(other, a),
      write(feed, b, sam),
      write(feed, c),
    ]);
    expect(outcomes.map(valueOf)).toMatchObject([1, 1, 2, 3].map((number) => ({ number })));
    expect(await codes(first, write(NONE, a), write(feed, 'Dear Pia'))).toEqual([
      'ok',
      'not_found',
      'invalid_input',
    ]);

    expect(await inboxOf(feed, { limit: 2 })).toMatchObject({
      items: [
        { number: 1, from: cal.name, sealed: a },
        { number: 2, from: sam.name, sealed: b },
      ],
      cursor: 2,
      more: true,
    });
    expect(await inboxOf(feed, { after: 2 })).toMatchObject({
      items: [{ sealed: c }],
      cursor: 3,
      more: false,
    });
    expect(await inboxOf(feed, { after: 9 })).toEqual({ items: [], cursor: 9, more: false });
  });

  test("an account's letters to a feed are limited by the day, and nobody else's with them", async () => {
    const feed = await newFeed();
    const answers: string[] = [];
    // Midnight may come meanwhile, and start the count again.
    while (!answers.includes('limit_reached') && answers.length <= 2 * SEALED_LIMITS.lettersPerDay)
      answers.push(
        ...(await codes(...Array.from({ length: 67 }, () => write(feed, someLetter())))),
      );

    const days = (await inboxOf(feed, { limit: 500 })).items.map(({ at }) => at.slice(0, 10));
    expect(days.filter((day) => day === days.at(-1))).toHaveLength(SEALED_LIMITS.lettersPerDay);
    expect(answers.at(-1)).toBe('limit_reached');
    expect(await codes(write(feed, someLetter(), sam))).toEqual(['ok']);
  });

  test('a page of the longest letters ends before it outgrows a message', async () => {
    const feed = await newFeed();
    const letters = Array.from({ length: 24 }, () => someLetter(SEALED_LIMITS.letterLength));
    const requests = [`${letters[0]}a`, ...letters].map((letter) => write(feed, letter));
    expect(await codes(...requests)).toEqual(['invalid_input', ...letters.map(() => 'ok')]);

    const first = await inboxOf(feed, { limit: LIMITS.pageItems });
    const rest = await inboxOf(feed, { after: first.cursor });
    expect([first.cursor, first.more, rest.more]).toEqual([22, true, false]);
    expect([...first.items, ...rest.items].map(({ sealed }) => sealed)).toEqual(letters);
  });
}
