import { randomBytes } from 'node:crypto';
import { Identity } from '../../confidential/identity';
import { newStretchKeys, selectorOf } from '../../confidential/sealed/wraps';
import { sha256Hex } from '../../protocol/hashing';
import { intent } from '../../protocol/intents';
import { LIMITS } from '../../protocol/limits';
import { type Appended, SEALED_LIMITS, SELECTOR_HEADER } from '../../protocol/sealed';
import { type Json, success, type User } from '../support/http';
import {
  announceKeys,
  charterTerms,
  openSealedFeed,
  someLetter,
  type TestFeed,
} from '../support/sealed-entries';
import { sealedWaitingSuite } from '../support/sealed-waiting-suite';
import { expectRefusal, useGateway } from '../http/fixture';

const market = useGateway();
const NONE = 'z'.repeat(20);
let pia: User;
let cal: User;
beforeAll(async () => {
  [pia, cal] = [await market.register('photographer'), await market.register('customer')];
});

/** Every page of a list, as what `pick` takes from each item. */
async function pagesOf(path: string, pick: string, { token } = cal, selector?: string) {
  const headers = selector ? { [SELECTOR_HEADER]: selector } : undefined;
  const pages: unknown[][] = [];
  for (let after = '', more = true; more;) {
    const page = await success(market.call('GET', path + after, { token, headers }));
    pages.push(page.items.map((item: Json) => item[pick]));
    [after, more] = [`&after=${encodeURIComponent(page.cursor)}`, page.more];
  }
  return pages;
}

describe('keys', () => {
  test('are found by a name in any case, and a repeat gives 200', async () => {
    const [ada, identity] = [await market.register('customer', 'ada'), new Identity()];
    expectRefusal(await market.get(cal, '/v1/sealed/keys/ada'), 'not_found', /ada has no keys/);
    const { status, body } = await announceKeys(market, ada, identity);
    const { keys, fingerprint } = identity;
    expect([status, body]).toMatchObject([201, { account: 'ada', keys, fingerprint }]);
    expect(await announceKeys(market, ada, identity)).toMatchObject({ status: 200, body });
    expect(await market.read(cal, '/v1/sealed/keys/ADA')).toEqual(body);
  });

  test('that were replaced come in pages, whatever the script of the names', async () => {
    const names = ['bob', 'zoë', '写真家'];
    for (const name of names) {
      const [user, old] = [await market.register('customer', name), new Identity()];
      await success(announceKeys(market, user, old));
      await success(announceKeys(market, user, new Identity(), old));
    }
    const pages = await pagesOf('/v1/sealed/replaced-keys?limit=1', 'account');
    expect(pages).toEqual(names.map((name) => [name]));
  });
});

describe('feeds', () => {
  test("are listed in pages, everyone's or one publisher's", async () => {
    const sam = await market.register('photographer');
    const other = await openSealedFeed(market, pia);
    const ids = [];
    for (const name of ['a', 'b', 'c'])
      ids.push((await openSealedFeed(market, sam, 'rv', name)).id);
    ids.sort();
    const own = await pagesOf(`/v1/sealed/feeds?limit=2&publisher=${sam.account}`, 'id');
    expect(own).toEqual([ids.slice(0, 2), ids.slice(2)]);
    const all = (await pagesOf('/v1/sealed/feeds?limit=2', 'id')).flat();
    expect(all).toEqual(expect.arrayContaining([...ids, other.id]));
    expect(await market.read(cal, other.path)).toEqual(other.opened);
  });

  test('need a charter that was signed for these terms, this publisher and this market', async () => {
    const identity = new Identity();
    for (const terms of [
      { ...charterTerms(market, pia.account, identity), mode: 'rv' as const },
      charterTerms(market, 'sam', identity),
      charterTerms({ network: NONE }, pia.account, identity),
    ]) {
      const answer = await market.submit(market.sign(pia, intent('sealed.open', terms)));
      expectRefusal(answer, 'invalid_input', /not signed by its keys/);
    }
  });

  test('have an inbox, which only the publisher reads', async () => {
    const feed = await openSealedFeed(market, pia);
    const letters = [someLetter(), someLetter(SEALED_LIMITS.letterLength), someLetter()];
    for (const [index, letter] of letters.entries()) {
      const body = { feed: feed.id, number: index + 1 };
      expect(await feed.write(cal, letter)).toMatchObject({ status: 201, body });
    }
    const tooLong = someLetter(SEALED_LIMITS.letterLength + 1);
    expectRefusal(await feed.write(cal, tooLong), 'invalid_input', /at most 49152/);
    expectRefusal(await feed.write(cal, 'Dear Pia'), 'invalid_input', /a sealed letter/);

    const inbox = `${feed.path}/inbox?limit=2`;
    expect(await pagesOf(inbox, 'sealed', pia)).toEqual([letters.slice(0, 2), letters.slice(2)]);
    expectRefusal(await market.get(cal, inbox), 'not_owner', /its publisher/);
    expectRefusal(await market.get(market.admin, inbox), 'not_owner', /its publisher/);
  });
});

describe.each(['rv', 'srv'] as const)('entries in %s', (mode) => {
  const [sport, arts] = [newStretchKeys(), newStretchKeys()];
  const to = new Identity().fingerprint;
  let feed: TestFeed;
  const pages = (query: string, selector?: string) =>
    pagesOf(`${feed.path}/entries?${query}`, 'sequence', cal, selector);

  beforeAll(async () => {
    feed = await openSealedFeed(market, pia, mode);
    await feed.append({ stretches: [sport] });
    await feed.append({ stretches: [arts] });
    await feed.append({ to: [NONE, to], body: null });
    await feed.append({ to: [NONE] });
    await feed.append({ stretches: [arts, sport] });
  });

  test('all come in pages, to a reader that asks for nothing special', async () => {
    expect(await pages('limit=2')).toEqual([[1, 2], [3, 4], [5]]);
  });

  test('a selector picks its own, and a page that has none still moves on', async () => {
    expect(await pages('', selectorOf(mode, arts))).toEqual([[2, 5]]);
    expect(await pages('limit=2', selectorOf(mode, sport))).toEqual([[1], [], [5]]);
  });

  test("the other mode's selector picks nothing", async () => {
    expect(await pages('', selectorOf(mode === 'rv' ? 'srv' : 'rv', sport))).toEqual([[]]);
  });

  test('a page ends at a letter to the reader', async () => {
    expect(await pages(`to=${to}`)).toEqual([[3], []]);
    expect(await pages(`to=${to}`, selectorOf(mode, sport))).toEqual([[1, 3], [5]]);
  });

  test('no cache may give one selector the page of another', async () => {
    const { headers } = await market.get(cal, `${feed.path}/entries`);
    expect(headers.get('Cache-Control')).toBe('private, no-cache');
  });
});

describe('reading', () => {
  let feed: TestFeed;
  beforeAll(async () => void (feed = await openSealedFeed(market, pia)));

  test('a header and a body come as they were sent, with their digests', async () => {
    const sent = await feed.append({ body: randomBytes(200_000) });
    for (const part of ['header', 'body'] as const) {
      const path = `${feed.path}/entries/${sent.input.sequence}/${part}`;
      const { sha256, bytes } = sent.input[part]!;
      expect(sha256Hex((await market.get(cal, path)).bytes)).toBe(sha256);
      const { headers } = await market.call('HEAD', path, { token: cal.token });
      expect(Object.fromEntries(headers)).toMatchObject({
        'content-type': 'application/octet-stream',
        'content-length': String(bytes),
        'repr-digest': `sha-256=:${Buffer.from(sha256, 'hex').toString('base64')}:`,
      });
    }
  });

  test('an entry of letters has no body', async () => {
    const { input } = await feed.append({ to: [NONE], body: null });
    const answer = await market.get(cal, `${feed.path}/entries/${input.sequence}/body`);
    expectRefusal(answer, 'not_found', /only letters/);
  });

  test.each([
    ['scoops', 'invalid_input', /id must/],
    [NONE, 'not_found', /no sealed feed z+/],
    [`${NONE}/entries?wait=60`, 'not_found', /no sealed feed z+/],
    [`${NONE}/inbox`, 'not_found', /no sealed feed z+/],
    ['ID/entries?after=-1', 'invalid_input', /after must/],
    ['ID/entries?limit=501', 'invalid_input', /limit must.* to 500/],
    ['ID/entries?wait=61', 'invalid_input', /wait must.* to 60/],
    ['ID/entries?to=cal', 'invalid_input', /to must/],
    [`ID/entries?selector=${'0'.repeat(32)}`, 'invalid_input', /selector/],
    ['ID/entries/0/header', 'invalid_input', /sequence must/],
    ['ID/entries/99/header', 'not_found', /no entry 99/],
  ] as const)('%s is refused', async (path, code, detail) => {
    const answer = await market.get(cal, `/v1/sealed/feeds/${path.replace('ID', feed.id)}`);
    expectRefusal(answer, code, detail);
  });

  test.each(['', 'abc', 'A'.repeat(32), 'a'.repeat(34)])(
    'the selector "%s" is refused',
    async (bad) => {
      const call = { token: cal.token, headers: { [SELECTOR_HEADER]: bad } };
      const answer = await market.call('GET', `${feed.path}/entries`, call);
      expectRefusal(answer, 'invalid_input', /Sealed-Selector must be 16 bytes/);
    },
  );
});

describe('appending', () => {
  let feed: TestFeed;
  beforeEach(async () => void (feed = await openSealedFeed(market, pia)));
  const sequence = async () => (await market.read(cal, feed.path)).sequence;

  test('gives 201, then 200 for a repeat, and a rival is told how far the feed is', async () => {
    const [first, rival] = [feed.draft({ abstract: 'A goal' }), feed.draft()];
    await feed.upload(first.header, first.body, rival.header, rival.body);
    const { status, body } = await feed.submit(first.input);
    expect([status, body]).toEqual([201, { ...first.input, at: expect.any(String) }]);
    expect(await feed.submit(first.input)).toMatchObject({ status: 200, body });
    const refused = await feed.submit(rival.input);
    expectRefusal(refused, 'feed_forked', /does not follow entry 1/);
    expect(refused.body.sequence).toBe(1);
  });

  test('needs both files, with the hashes that it names, from the publisher herself', async () => {
    const { input, header, body } = feed.draft();
    expectRefusal(await feed.submit(input), 'upload_required', /v1\/uploads/);
    await feed.upload(header, Buffer.from(body!).reverse());
    await (await openSealedFeed(market, await market.register('photographer'))).upload(body);
    expectRefusal(await feed.submit(input), 'upload_required', /v1\/uploads/);
    await feed.upload(body);
    expect((await feed.submit(input)).status).toBe(201);
  });

  test('is refused if the request and its files disagree, or pass a limit', async () => {
    const { input, header, body } = feed.draft();
    await feed.upload(header, body);
    const sized = (part: 'header' | 'body', bytes: number) => ({
      [part]: { ...input[part], bytes },
    });
    const changes: [Partial<Appended>, RegExp][] = [
      [{ abstract: 'Not signed' }, /what its header says/],
      [{ body: null }, /what its header says/],
      [{ header: input.body! }, /some other kind of file/],
      [sized('body', 99), /bytes must be 100/],
      [sized('header', SEALED_LIMITS.headerBytes + 1), /header\.bytes must/],
      [sized('body', LIMITS.uploadBytes + 1), /body\.bytes must/],
      [{ abstract: 'a'.repeat(SEALED_LIMITS.abstractLength + 1) }, /at most 500/],
    ];
    for (const [change, why] of changes) {
      expectRefusal(await feed.submit({ ...input, ...change }), 'invalid_input', why);
    }
    expect(await sequence()).toBe(0);
  });

  test("is refused for a header that the feed's keys did not sign", async () => {
    const { input, header, body } = (await openSealedFeed(market, pia)).draft();
    await feed.upload(header, body);
    const answer = await feed.submit({ ...input, feed: feed.id });
    expectRefusal(answer, 'invalid_input', /did not sign it/);
  });

  test('takes a header of the largest size', async () => {
    const memo = Buffer.alloc(SEALED_LIMITS.headerBytes - feed.draft().header.length);
    expect((await feed.append({ memo })).input.header.bytes).toBe(SEALED_LIMITS.headerBytes);
  });

  test('is for the publisher alone, to a feed that exists', async () => {
    const { input } = feed.draft();
    const sam = await market.register('photographer');
    const answer = await market.submit(market.sign(sam, intent('sealed.append', input)));
    expectRefusal(answer, 'not_owner', /its publisher/);
    expectRefusal(await feed.submit({ ...input, feed: NONE }), 'not_found', /no sealed feed/);
  });
});

describe('waiting', () => sealedWaitingSuite(() => market));
