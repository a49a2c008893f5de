import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import type { Asset } from '../../protocol/asset';
import { type Json, success, type User } from '../support/http';
import { until } from '../support/wait';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();
const TITLES = ['goal', 'storm', 'derby', 'heron', 'vote'];
const NEWEST_FIRST = TITLES.toReversed();
const published: Record<string, Asset> = {};
let cal: User;

beforeAll(async () => {
  cal = await market.register('customer');
  const pia = await market.register('photographer', 'pia');
  const max = await market.register('photographer', 'max');
  await success(market.post(market.admin, '/v1/topics', { name: 'Sport/Football' }));
  for (const [user, title, topics, editorial, caption] of [
    [pia, 'goal', 'sport/football', 10, 'A late goal in Zürich'],
    [max, 'storm', ['Weather ', 'nature'], 20, 'Storm over the harbour'],
    [max, 'derby', 'sport', 30, 'The derby starts late'],
    [pia, 'heron', 'animal,nature', 40, 'Цапля над рекой'],
    [pia, 'vote', 'politics', 50, 'Counting in the harbour hall'],
  ] as const) {
    published[title] = await market.publish(user, { title, topics, editorial, caption });
    const at = Date.parse(published[title].publishedAt);
    await until('each asset has a time of its own', () => Date.now() > at);
  }
});

const titlesOf = ({ items }: Json) => items.map((item: Json) => (item.asset ?? item).title);
const list = async (query = '') => titlesOf(await market.read(cal, `/v1/assets?${query}`));
const feed = async (query = '') => titlesOf(await market.read(cal, `/v1/feed?${query}`));

async function pagesOf(path: string): Promise<string[][]> {
  const pages = [await market.read(cal, path)];
  while (pages.at(-1).more)
    pages.push(await market.read(cal, `${path}&after=${pages.at(-1).cursor}`));
  return pages.map(titlesOf);
}

test.each([
  ['', TITLES],
  ['topic=sport', ['goal', 'derby']],
  ['topic=SPORT/football', ['goal']],
  ['topic=nature&topic=animal', ['storm', 'heron']],
  ['topic=politics,weather', ['storm', 'vote']],
  ['topic=religion', []],
  ['photographer=Max', ['storm', 'derby']],
  ['q=HARBOUR', ['storm', 'vote']],
  ['q=late+goal', ['goal']],
  [`q=${'zürich'.normalize('NFD')}`, ['goal']],
  ['q=ЦАПЛЯ', ['heron']],
  ['q="late+goal"', ['goal']],
  ['q=“goal+late”', []],
  ['q="goal+late', ['goal']],
  ['q=goal+OR+storm', ['goal', 'storm']],
  ['q=goal+or+storm', []],
  ['q=late+goal+OR+derby', ['goal', 'derby']],
  ['q=(late+goal)+OR+storm', ['goal', 'storm']],
  ['q=harbour+-storm', ['vote']],
  ['q=harbour+NOT+"harbour+hall"', ['storm']],
  ['q=harbour+-"harbour+hall"', ['storm']],
  ['q=harbour+-+storm', ['storm']],
  ['q=-(harbour+OR+late)', ['heron']],
  ['q=goal+OR+-late', ['goal', 'storm', 'heron', 'vote']],
  ['q=harbour+AND+hall+OR', ['vote']],
  ['q=OR', []],
  ['q=max+harbours', ['storm']],
  ['q=(harbour*"', ['storm', 'vote']],
  ['q=late&topic=sport&photographer=max', ['derby']],
])('the feed and the listing agree on "%s"', async (query, titles) => {
  expect(await feed(query)).toEqual(titles);
  expect(await list(query)).toEqual(titles.toReversed());
});

test('the listing filters by price, and by time from inclusive to exclusive', async () => {
  expect(await list('maxPrice=20')).toEqual(['storm', 'goal']);
  const { storm, heron } = published;
  expect(await list(`from=${storm.publishedAt}&to=${heron.publishedAt}`)).toEqual([
    'derby',
    'storm',
  ]);
  expect(await list('to=2001-01-01')).toEqual([]);
});

test('pages hold everything once, in order', async () => {
  expect(await pagesOf('/v1/assets?limit=2')).toEqual([
    ['vote', 'heron'],
    ['derby', 'storm'],
    ['goal'],
  ]);
  expect(await pagesOf('/v1/feed?limit=2')).toEqual([
    ['goal', 'storm'],
    ['derby', 'heron'],
    ['vote'],
  ]);
  const merged = await pagesOf('/v1/feed?limit=1&topic=sport,nature,animal');
  expect(merged.flat()).toEqual(['goal', 'storm', 'derby', 'heron']);
});

test('only admins add topics, and a child brings its parents', async () => {
  const add = (by: { token: string }) => market.post(by, '/v1/topics', { name: 'Arts / Opera' });
  expectRefusal(await add(cal), 'role_forbidden', /admin/);
  expect(await add(market.admin)).toMatchObject({ status: 201, body: { name: 'arts/opera' } });
  expect((await add(market.admin)).status).toBe(200);
  expect(await market.read(cal, '/v1/topics?limit=2&after=animal')).toEqual({
    items: [{ name: 'arts' }, { name: 'arts/opera' }],
    cursor: 'arts/opera',
    more: true,
  });
});

/** Overwrites one table's first page, which SQLite does not notice until the table is used. */
function damageTable(path: string, table: string): void {
  const database = new Database(path);
  const [page, pageBytes] = database
    .prepare('SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?')
    .raw()
    .get([table]) as [number, number];
  database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
  const damaged = readFileSync(path).fill(0xff, (page - 1) * pageBytes, page * pageBytes);
  replaceIndex(path, damaged);
}

function replaceIndex(path: string, content?: Buffer): void {
  for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
  if (content) writeFileSync(path, content);
}

test.each([
  ['deleted', (path: string) => replaceIndex(path)],
  ['overwritten', (path: string) => replaceIndex(path, Buffer.alloc(8192, 'junk'))],
  ['damaged in its assets', (path: string) => damageTable(path, 'assets')],
  ['damaged in its words', (path: string) => damageTable(path, 'words_data')],
])('an index that was %s is built again', async (_, spoil) => {
  await market.restart({}, () => spoil(join(market.dataDir, 'hyperpubsub-index.db')));
  const found = await Promise.all([list(), list('topic=sport'), list('q=harbour')]);
  expect(found).toEqual([NEWEST_FIRST, ['derby', 'goal'], ['vote', 'storm']]);
});

describe('with a new publication', () => {
  const fresh = useGateway();

  test('`latest` skips the past, and a cursor advances though nothing matched', async () => {
    const pia = await fresh.register('photographer');
    await fresh.publish(pia, { title: 'before' });
    const start = await fresh.read(pia, '/v1/feed?after=latest');
    expect(start).toEqual({ items: [], cursor: 1, more: false });
    await fresh.publish(pia, { title: 'after' });
    expect(titlesOf(await fresh.read(pia, '/v1/feed?after=1'))).toEqual(['after']);
    const quiet = await fresh.read(pia, '/v1/feed?after=1&topic=religion');
    expect(quiet).toEqual({ items: [], cursor: 2, more: false });
  });

  test('an index whose damage is first met while adding to it is built again', async () => {
    const max = await fresh.register('photographer');
    const mine = `/v1/assets?photographer=${max.account}`;
    await fresh.publish(max, { title: 'old' });
    await fresh.read(max, mine);
    await fresh.restart({}, () =>
      damageTable(join(fresh.dataDir, 'hyperpubsub-index.db'), 'assets'),
    );
    await fresh.publish(max, { title: 'new' });
    expect(titlesOf(await fresh.read(max, mine))).toEqual(['new', 'old']);
  });
});

describe('as assets and profiles change', () => {
  const fresh = useGateway();

  test('a page carries the present profile of each photographer on it', async () => {
    const [pia, max] = [await fresh.register('photographer'), await fresh.register('photographer')];
    await fresh.publish(max, { title: 'gull', takenAt: '2020-01-01' });
    await fresh.publish(pia, { title: 'tern', takenAt: '2024-05-02T01:00:00+10:00' });
    for (const displayName of ['Pia', 'Pia Berg']) {
      await success(
        fresh.call('PUT', '/v1/me/profile', { token: pia.token, json: { displayName } }),
      );
      const page = await fresh.read(max, '/v1/assets?takenFrom=2024-05-02&takenTo=2024-05-03');
      expect(titlesOf(page)).toEqual(['tern']);
      expect(page.photographers).toEqual({
        [pia.account]: expect.objectContaining({ name: pia.account, profile: { displayName } }),
      });
    }
    const wrong = await fresh.call('GET', '/v1/assets?takenFrom=2024-02-31', { token: max.token });
    expectRefusal(wrong, 'invalid_input', /takenFrom must be a day/);
  });

  test('search follows corrections, withdrawals and kills, and so does a rebuilt index', async () => {
    const pia = await fresh.register('photographer');
    const publish = async (title: string) =>
      `/v1/assets/${(await fresh.publish(pia, { title, topics: 'weather' })).id}`;
    const [fog, hail, rain] = [await publish('fog'), await publish('hail'), await publish('rain')];
    await publish('snow');
    await success(fresh.call('PATCH', fog, { token: pia.token, json: { title: 'mist' } }));
    await success(fresh.post(pia, `${hail}/withdraw`, { reason: 'Sold elsewhere' }));
    await success(fresh.post(pia, `${rain}/kill`, { reason: 'Staged' }));

    const queries = ['topic=weather', `photographer=${pia.account}`, 'q=fog', 'q=mist'];
    const found = () =>
      Promise.all(queries.map(async (q) => titlesOf(await fresh.read(pia, `/v1/assets?${q}`))));
    const expected = [['snow', 'mist'], ['snow', 'hail', 'mist'], [], ['mist']];
    expect(await found()).toEqual(expected);
    await fresh.restart({}, () => replaceIndex(join(fresh.dataDir, 'hyperpubsub-index.db')));
    expect(await found()).toEqual(expected);
  });
});
