import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { STATE_FORMAT } from '../../chaincode/runtime/tables';
import { migrate } from '../../operator/migrate/migrate';
import { asOperator } from '../../network/fabric/market-address';
import type { Ledger } from '../../network/ledger';
import { useWorkshop } from '../backup/workshop';
import { describeFabric, NETWORK_TIMEOUT_MS, programsWith, startNetwork } from '../support/fabric';
import type { TestNetwork, UpOptions } from '../support/fabric';
import { expectUsable, viewOf } from '../support/small-market';
import { FIXTURE, releasedReport } from './released-state';

jest.setTimeout(2 * NETWORK_TIMEOUT_MS);

describeFabric('what version 0.1.0 stored, on Fabric', () => {
  const { members, view } = JSON.parse(readFileSync(join(FIXTURE, 'expected.json'), 'utf8'));
  let network: TestNetwork;
  const { path, serve, json, expectRefused } = useWorkshop();
  beforeEach(() => cpSync(FIXTURE, path(), { recursive: true }));
  afterEach(() => network?.remove());

  async function emptyNetwork(options: UpOptions = {}): Promise<string[]> {
    network = await startNetwork({ init: false, ...options });
    return ['--network', network.dir];
  }

  async function expectWhole(where: string[], tokenFile: string): Promise<void> {
    const market = await serve('new', where, tokenFile);
    expect(await viewOf(market, members)).toMatchObject(view);
    await expectUsable(market, members);
    await market.stop();
    const report = await json('audit', ...where, '--originals', '--against', 'before.json');
    expect(report).toMatchObject({ format: STATE_FORMAT });
  }

  test('its backup is restored and migrated', async () => {
    const where = await emptyNetwork();
    await json('restore', 'backup', '--data', 'data', '--store-key', 'store.key');
    writeFileSync(path('before.json'), JSON.stringify(await json('audit')));
    const key = ['--store-key', path('store.key')];
    await json('migrate', ...where, ...key);
    await expectWhole([...where, ...key], path('data/admin.token'));
  });

  test('network init upgrades its ledger, on a peer that cuts every range short', async () => {
    const bin = programsWith(path('bin'), 'peer', 'export CORE_LEDGER_STATE_TOTALQUERYLIMIT=4');
    const where = await emptyNetwork({ env: { FABRIC_BIN: bin } });
    writeFileSync(path('before.json'), JSON.stringify(releasedReport()));
    const options = {
      dataDir: path('gateway'),
      toStore: join(network.dir, 'store'),
      reusesStore: false,
      submitters: undefined,
      acceptLostOriginals: false,
      onProgress: () => undefined,
    };
    // This leaves what an operator has once she has deployed new chaincode over an old market.
    await asOperator({ network: network.dir }, 'It failed', async (operator) => {
      const { ledger } = operator;
      const submit: Ledger['submit'] = (channel, name, args) =>
        name === 'Upgrade'
          ? Promise.reject(new Error('Cut off'))
          : ledger.submit(channel, name, args);
      const cut = Object.assign(Object.create(ledger), { submit });
      await expect(migrate(options, { ...operator, ledger: cut })).rejects.toThrow('Cut off');
      await expect(ledger.submit('trades', 'Apply', ['[]'])).rejects.toThrow('not been upgraded');
    });
    await expectRefused(['serve', '--port', '0', '--data', 'early', ...where], /network init/);

    const init = ['network', 'init', '--dir', network.dir];
    expect(await json(...init)).toMatchObject({ isNew: false, upgraded: true });
    expect(await json(...init)).toMatchObject({ isNew: false, upgraded: false });
    await expectWhole(where, path('gateway/admin.token'));
  });
});
