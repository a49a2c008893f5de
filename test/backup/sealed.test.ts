import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Identity } from '../../confidential/identity';
import { newStretchKeys } from '../../confidential/sealed/wraps';
import { migrate } from '../../operator/migrate/migrate';
import { blobKey } from '../../store/names';
import { MarketReader } from '../../network/market';
import { SELECTOR_HEADER } from '../../protocol/sealed';
import { filesIn } from '../http/fixture';
import { freshEmbedded } from '../support/fresh-embedded';
import { type Market, success } from '../support/http';
import { announceKeys, openSealedFeed } from '../support/sealed-entries';
import { useWorkshop } from './workshop';

jest.setTimeout(180_000);
const { path, run, serve, json, expectRefused } = useWorkshop();

/** A feed of two entries and three files, a letter, and a member who has replaced his keys. */
async function fill(market: Market) {
  const [pia, cal] = [await market.register('photographer'), await market.register('customer')];
  const [lost, member, sport] = [new Identity(), new Identity(), newStretchKeys()];
  await success(announceKeys(market, cal, lost));
  await success(announceKeys(market, cal, member, lost));
  const feed = await openSealedFeed(market, pia);
  await success(feed.write(cal));
  const welcome = await feed.append({ to: [member.fingerprint], body: null });
  const scoop = await feed.append({ stretches: [sport] });

  async function viewAt({ call, read, get }: Market) {
    const selecting = { token: cal.token, headers: { [SELECTOR_HEADER]: sport.matchKey } };
    const parts = ['1/header', '2/header', '2/body'].map((part) => `${feed.path}/entries/${part}`);
    return {
      keys: await read(pia, `/v1/sealed/keys/${cal.account}`),
      replaced: (await read(pia, '/v1/sealed/replaced-keys')).items,
      feeds: (await read(cal, `/v1/sealed/feeds?publisher=${pia.account}`)).items,
      inbox: (await read(pia, `${feed.path}/inbox`)).items,
      selected: (await success(call('GET', `${feed.path}/entries`, selecting))).items,
      files: await Promise.all(parts.map(async (part) => (await get(cal, part)).bytes)),
    };
  }
  const view = await viewAt(market);
  expect(view).toMatchObject({
    replaced: [{ fingerprint: member.fingerprint }],
    feeds: [{ id: feed.id, sequence: 2 }],
    inbox: [{ from: cal.account }],
    selected: [scoop.input],
    files: [welcome.header, scoop.header, scoop.body],
  });
  return { feed, scoop, view, viewAt };
}

test('a sealed feed comes back from a backup whole, and goes on', async () => {
  const old = await serve('data');
  const { feed, scoop, view, viewAt } = await fill(old);
  const next = feed.draft();
  await feed.upload(next.header, next.body);
  expect((await json('backup', 'copy')).originals).toEqual({ checked: 3, lost: 0 });
  await old.kill();

  expect((await json('restore', 'copy', '--data', 'new')).originals).toEqual({
    checked: 3,
    lost: 0,
  });
  const restored = await serve('new');
  expect(await viewAt(restored)).toEqual(view);
  expect((await feed.submit(next.input, restored)).status).toBe(201);
  expect((await json('audit', '--data', 'new', '--originals')).counts.originals).toBe(5);

  const { sha256 } = scoop.input.body!;
  appendFileSync(path('new', 'store', blobKey(sha256)), 'x');
  const { status, stdout } = await run('audit', '--data', 'new', '--originals', '--json');
  expect([status, JSON.parse(stdout).finding]).toMatchObject([
    1,
    { check: 'original', expected: sha256 },
  ]);
  expect(stdout).toContain(`Entry 2 of the sealed feed ${feed.id}`);
  const why = new RegExp(`1 original, such as that of the sealed feed ${feed.id}`);
  await expectRefused(['backup', 'other', '--data', 'new'], why);
});

test('a migration takes its rows and files, and does not go without one', async () => {
  const old = await serve('data');
  const { feed, scoop, view } = await fill(old);
  await old.stop();
  const target = await freshEmbedded(true);
  const options = {
    reusesStore: false,
    submitters: undefined,
    acceptLostOriginals: false,
    onProgress: jest.fn(),
  };
  const move = () =>
    migrate(
      { ...options, dataDir: path('data'), toStore: path('files') },
      { ...target, ledger: target.operator },
    );
  try {
    const header = path('data', 'store', blobKey(scoop.input.header.sha256));
    rmSync(header);
    await expect(move()).rejects.toThrow(`the sealed feed ${feed.id}`);
    writeFileSync(header, scoop.header);
    expect((await move()).originals).toEqual({ checked: 3, lost: 0 });

    const moved = filesIn(path('files', 'blobs')).map((file) => readFileSync(file));
    expect(moved.sort(Buffer.compare)).toEqual(view.files.sort(Buffer.compare));
    const reader = new MarketReader(target.ledger);
    expect([
      (await reader.query('clients', 'ReplacedKeys', {})).items,
      (await reader.query('photos', 'SealedFeeds', { publisher: feed.opened.publisher })).items,
      (await reader.query('photos', 'SealedInbox', { feed: feed.id })).items,
      (await reader.query('photos', 'SealedEntries', { feed: feed.id, after: 1 })).items,
    ]).toEqual([view.replaced, view.feeds, view.inbox, view.selected]);
  } finally {
    await target.close();
  }
});
