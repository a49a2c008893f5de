import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import Database from 'libsql';
import { filesIn } from '../http/fixture';
import { runCli } from '../support/serve';
import { CAL_LOGIN, expectUsable, fillMarket, viewOf } from '../support/small-market';
import { fixture, keep, NEW_FIXTURE, VERSIONS } from './fixture-folders';
import { useWorkshop } from './workshop';

jest.setTimeout(180_000);
const { path, serve, json, expectRefused } = useWorkshop();

const asCal = (url: string, args: string[], stdin?: string) =>
  runCli([...args, '--json', '--gateway', url], { home: path('home'), stdin });

if (NEW_FIXTURE) {
  test(`makes the fixture ${NEW_FIXTURE}`, async () => {
    const market = await serve('gateway');
    const members = await fillMarket(market);
    const login = await asCal(market.url, ['login', 'cal', '--password-stdin'], CAL_LOGIN.password);
    expect(login.status).toBe(0);
    writeFileSync(
      path('expected.json'),
      JSON.stringify({ members, view: await viewOf(market, members) }),
    );
    await market.stop();

    // So the fixture has both a plain store and an encrypted one.
    await json('store', 'key', 'store.key');
    await json('backup', 'backup', '--data', 'gateway', '--store-key', 'store.key');
    for (const name of ['gateway', 'backup', 'home', 'store.key', 'expected.json']) {
      keep(path(name), name);
    }
  });
}

for (const version of VERSIONS) {
  describe(`what version ${version} stored`, () => {
    const expected = () => JSON.parse(readFileSync(path('expected.json'), 'utf8'));
    beforeEach(() => cpSync(fixture(version), path(), { recursive: true }));

    test('opens whole: its ledger, its store and its profile', async () => {
      const { members, view } = expected();
      await json('audit', '--data', 'gateway', '--originals');
      const market = await serve('gateway');
      // Later versions may add fields.
      expect(await viewOf(market, members)).toMatchObject(view);
      expect(JSON.parse((await asCal(market.url, ['wallet'])).stdout)).toMatchObject(
        view['cal wallet'],
      );
      await expectUsable(market, members);
    });

    test('is restored from its encrypted backup', async () => {
      const { members, view } = expected();
      await expectRefused(['restore', 'backup', '--data', 'keyless'], /--store-key/);
      await json('restore', 'backup', '--data', 'new', '--store-key', 'store.key');
      const market = await serve('new', ['--store-key', path('store.key')]);
      expect(await viewOf(market, members)).toMatchObject(view);
    });
  });
}

describe('what a newer version stored is refused, and left as it is', () => {
  const newer = /newer|[Uu]pgrade/;
  const onLedger = (sql: string) => () => {
    const database = new Database(path('gateway/ledger/ledger.db'));
    database.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
    database.close();
  };
  beforeEach(() => cpSync(fixture('0.1.0'), path(), { recursive: true }));

  test.each([
    ["the ledger's database", onLedger('PRAGMA user_version = 999')],
    [
      "the ledger's state",
      onLedger(
        `UPDATE state SET value = CAST(replace(value, '"format":1', '"format":999') AS BLOB) WHERE key = CAST('market' AS BLOB)`,
      ),
    ],
    ['the store', () => writeFileSync(path('gateway/store/store-format'), '999\n')],
  ])('%s', async (_, age) => {
    age();
    const stored = () => filesIn(path('gateway/store')).map((file) => [file, readFileSync(file)]);
    const before = stored();
    await expectRefused(['serve', '--port', '0', '--data', 'gateway'], newer);
    await expectRefused(['backup', 'copy', '--data', 'gateway'], newer);
    expect(stored()).toEqual(before);
  });

  test('a profile', async () => {
    for (const file of filesIn(path('home')).filter((name) => name.endsWith('.json'))) {
      writeFileSync(
        file,
        JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), format: 999 }),
      );
    }
    const { status, stderr } = await runCli(['wallet'], { home: path('home') });
    expect([status, stderr]).toEqual([1, expect.stringMatching(newer)]);
  });
});
