import { copyFileSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { unhashedFiles } from '../../chaincode/photos/tables';
import { Client } from '../../client';
import { EMBEDDED_MSP_ID, openEmbeddedLedger } from '../../network/embedded';
import { LedgerFile, ledgerFileIn } from '../../network/embedded/ledger-file';
import { migrate } from '../../operator/migrate/migrate';
import { DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { readToken } from '../../protocol/credentials';
import { intent } from '../../protocol/intents';
import { unwrap } from '../../protocol/refusals';
import { filesIn } from '../http/fixture';
import { success } from '../support/http';
import { all } from '../support/sealed-people';
import { expectUsable } from '../support/small-market';
import { until } from '../support/wait';
import { fixture, isSince, keep, NEW_FIXTURE, VERSIONS } from './fixture-folders';
import { useWorkshop } from './workshop';

// The market of 0.1.0 again, with the rows that only a past leaves: it has lost an original, been
// upgraded and restored, and then been imported as `migrate` does it.

jest.setTimeout(180_000);
const { path, serve, json } = useWorkshop();

const ACCEPT = ['--lost-originals', 'accept'];
const { members, view: firstView } = JSON.parse(
  readFileSync(fixture('0.1.0', 'expected.json'), 'utf8'),
);
const lost = firstView['cal assets'].find(({ title }) => title === 'goal');
const blobIn = (folder: string) => filesIn(folder).find((file) => file.endsWith(lost.sha256))!;

const sealedOf = (url: string) =>
  new Client({ gateways: [url], token: members.pia.token }).sealed(path('pia'));

function unhashedIn(folder: string): number {
  const file = new LedgerFile(ledgerFileIn(path(folder, 'ledger')));
  try {
    return [...file.rows('photos', unhashedFiles.range([]))].length;
  } finally {
    file.close();
  }
}

async function importInto(folder: string, from: string) {
  const ledger = await openEmbeddedLedger({ dir: path(folder, 'ledger') });
  const options = { dataDir: path(from), toStore: path(folder, 'store'), reusesStore: false };
  await migrate(
    { ...options, submitters: undefined, acceptLostOriginals: true, onProgress: () => undefined },
    { ledger: ledger.asOperator(), mspId: EMBEDDED_MSP_ID, names: DEFAULT_CHANNEL_NAMES },
  ).finally(() => ledger.close());
  copyFileSync(path(from, 'admin.token'), path(folder, 'admin.token'));
}

if (NEW_FIXTURE) {
  test(`makes the upgraded market of the fixture ${NEW_FIXTURE}`, async () => {
    cpSync(fixture('0.1.0', 'gateway'), path('old'), { recursive: true });
    rmSync(blobIn(path('old')));
    const market = await serve('old', ACCEPT);
    await success(market.post(market.admin, '/v1/store/check', {}));
    await until('the other pictures are hashed', () => unhashedIn('old') === 1);

    const sealed = await sealedOf(market.url);
    await sealed.open('abandoned');
    await sealed.keys.replace();
    await market.stop();

    // A gateway would have refused this before the ledger saw it.
    const mint = intent('coins.mint', { account: 'cal', amount: 5, reference: 'none' });
    const request = market.sign(unwrap(readToken(members.cal.token)), mint, { id: 'denied' });
    const ledger = await openEmbeddedLedger({ dir: path('old/ledger') });
    await ledger
      .submit('admin', 'Apply', [JSON.stringify([request])])
      .finally(() => ledger.close());

    await json('backup', 'copy', '--data', 'old', ...ACCEPT);
    await json('restore', 'copy', '--data', 'restored', ...ACCEPT);
    cpSync(path('restored'), path('moved'), { recursive: true });
    await importInto('imported', 'moved');
    const report = await json('audit', '--data', 'restored');
    writeFileSync(path('report.json'), JSON.stringify(report));
    keep(path(), 'upgraded', /^(old|copy|moved|pia)/);
  });
}

for (const version of VERSIONS.filter((each) => isSince('0.2.0', each))) {
  describe.each(['restored', 'imported'])(`the %s market of version ${version}`, (folder) => {
    beforeEach(() => cpSync(fixture(version, 'upgraded'), path(), { recursive: true }));
    const audit = () => json('audit', '--data', folder, '--against', 'report.json');

    test('opens whole, and goes on', async () => {
      await audit();
      const market = await serve(folder, ACCEPT);
      const { cal } = members;
      for (const asked of ['licences', 'wallet', 'statement']) {
        const body = await market.read(cal, `/v1/${asked}`);
        expect(body.items ?? body).toMatchObject(firstView[`cal ${asked}`]);
      }
      expect(await market.read(cal, '/v1/requests/admin/denied')).toMatchObject({
        status: 'refused',
        problem: { status: 403 },
      });
      expect((await market.read(cal, '/v1/sealed/feeds')).items).toHaveLength(1);
      expect(await all((await sealedOf(market.url)).feeds())).toEqual([]);

      await expectUsable(market, members);
      const [before, after] = (await market.read(cal, '/v1/feed')).items.slice(-2);
      expect(after.cursor).toBeGreaterThan(before.cursor + 1);
      await market.stop();
      await audit();
    });

    test('takes back its lost original, and then hashes the picture', async () => {
      const market = await serve(folder, ACCEPT);
      const offers = () => market.read(members.cal, `/v1/assets/${lost.id}/offers`);
      expect(await offers()).toMatchObject({ paused: { code: 'original_lost' } });
      const file = readFileSync(blobIn(fixture('0.1.0', 'gateway')));
      expect((await market.publish(members.pia, { file })).id).toBe(lost.id);
      const original = await market.get(members.cal, `/v1/assets/${lost.id}/original`);
      expect(original.bytes).toEqual(file);
      await market.stop();

      await serve(folder);
      await until('it is hashed', () => unhashedIn(folder) === 0);
    });
  });
}
