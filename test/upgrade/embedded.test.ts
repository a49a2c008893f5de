import { cpSync, readFileSync, rmSync } from 'node:fs';
import { pipelineTables, STATE_FORMAT } from '../../chaincode/runtime/tables';
import { migrate } from '../../operator/migrate/migrate';
import { audit, EmbeddedSource } from '../../operator/audit';
import { type EmbeddedLedger, openEmbeddedLedger } from '../../network/embedded';
import { ledgerFileIn } from '../../network/embedded/ledger-file';
import { PEER_LIMITS } from '../../network/embedded/peer-limits';
import { type Ledger, LedgerError } from '../../network/ledger';
import { MarketReader, networkIdOf, upgradeMarket } from '../../network/market';
import { type Channel, CHANNELS } from '../../protocol/channels';
import { orderFor, TestMarket } from '../conformance/market';
import { useWorkshop } from '../backup/workshop';
import { expectSound, sound } from '../support/audited';
import { freshEmbedded } from '../support/fresh-embedded';
import { copyReleasedLedger, FIXTURE, releasedReport } from './released-state';

const NOT_UPGRADED = /not been upgraded.*network up.*network init/;
const callFor = (rows: number, to = STATE_FORMAT) => [JSON.stringify({ to, rows })];

describe("the release's ledger", () => {
  let dir: string;
  let ledger: EmbeddedLedger;
  beforeEach(async () => {
    dir = copyReleasedLedger();
    ledger = await openEmbeddedLedger({ dir });
  });
  afterEach(async () => {
    await ledger.close();
    rmSync(dir, { recursive: true });
  });

  const upgradeWith = (faults: Partial<Ledger>) =>
    upgradeMarket({ ...ledger.asOperator(), ...faults });
  const recordOf = (channel: Channel) =>
    new MarketReader(ledger).get(pipelineTables[channel].market.at());
  const formats = async () =>
    (await Promise.all(CHANNELS.map(recordOf))).map((record) => record!.format);
  const audited = async () =>
    sound(await audit(new EmbeddedSource(ledgerFileIn(dir)), { against: releasedReport() }));

  test('takes no request and answers no query until it is upgraded, and says what to run', async () => {
    for (const channel of CHANNELS) {
      await expect(ledger.submit(channel, 'Apply', ['[]'])).rejects.toThrow(NOT_UPGRADED);
      await expect(ledger.evaluate(channel, 'Read', ['["outcome|a|b"]'])).rejects.toThrow(
        NOT_UPGRADED,
      );
    }
    const wallet = () => new MarketReader(ledger).query('trades', 'Wallet', { account: 'cal' });
    await expect(wallet()).rejects.toThrow(NOT_UPGRADED);
    await expect(ledger.asOperator().submit('photos', 'Skip', ['{"to":99}'])).rejects.toThrow(
      NOT_UPGRADED,
    );
    await expect(networkIdOf(ledger)).rejects.toThrow(NOT_UPGRADED);

    expect([await upgradeWith({}), await upgradeWith({})]).toEqual([true, false]);
    expect((await wallet()).balance).toBeGreaterThan(0);
    expect(await networkIdOf(ledger)).toBe(releasedReport().network);
  });

  test('is upgraded whole by runs that are cut off, and is sound at every point', async () => {
    const { coins } = await audited();
    const raised: Channel[] = [];
    const submit: Ledger['submit'] = async (channel, name, args) => {
      const before = await recordOf(channel);
      const commit = await ledger.asOperator().submit(channel, name, args);
      if (before!.format < STATE_FORMAT) raised.push(channel);
      if (JSON.stringify(await recordOf(channel)) === JSON.stringify(before)) return commit;
      throw new Error('Cut off');
    };
    let cuts = 0;
    while (await upgradeWith({ submit }).catch(({ message }) => message === 'Cut off')) {
      cuts += 1;
      expect((await audited()).coins).toEqual(coins);
      const taking = [];
      for (const channel of CHANNELS) {
        taking.push(await ledger.evaluate(channel, 'Apply', ['[]']).then(Boolean, () => false));
      }
      // None takes a request before all are raised, or before those that it reads from do.
      if (raised.length < CHANNELS.length) expect(taking).not.toContain(true);
      expect(taking).toEqual(taking.toSorted().reverse());
    }
    expect(raised).toEqual(['trades', 'photos', 'admin', 'clients']);
    expect(cuts).toBeGreaterThanOrEqual(2 * CHANNELS.length);
    expect(await audited()).toMatchObject({ format: STATE_FORMAT, coins });
  });

  test('is upgraded through a lost answer, and by a peer that manages only small pages', async () => {
    let calls = 0;
    const submit: Ledger['submit'] = async (channel, name, args) => {
      if (JSON.parse(args[0]).rows > 2) throw new LedgerError('rejected', 'It timed out');
      const commit = await ledger.asOperator().submit(channel, name, args);
      if (++calls === 5) throw new LedgerError('unknown', 'No word');
      return commit;
    };
    await upgradeWith({ submit });
    expect(await audited()).toMatchObject({ format: STATE_FORMAT });
  });

  test('is upgraded once by two runs at the same time', async () => {
    await Promise.all([upgradeWith({}), upgradeWith({})]);
    expect(await audited()).toMatchObject({ format: STATE_FORMAT });
  });

  test('is left as it is while one channel has older chaincode', async () => {
    const evaluate: Ledger['evaluate'] = async (channel, name, args) => {
      if (channel === 'clients' && name === 'Upgrade') throw new LedgerError('rejected', 'Unknown');
      return ledger.asOperator().evaluate(channel, name, args);
    };
    await expect(upgradeWith({ evaluate })).rejects.toThrow('All four must run this version');
    expect(await formats()).toEqual([1, 1, 1, 1]);
  });

  test('is upgraded only by the operator, and only to the format of the chaincode', async () => {
    await expect(ledger.submit('trades', 'Upgrade', callFor(0))).rejects.toThrow('Only an admin');
    for (const to of [STATE_FORMAT - 1, STATE_FORMAT + 1]) {
      await expect(ledger.asOperator().submit('trades', 'Upgrade', callFor(0, to))).rejects.toThrow(
        `not ${to}`,
      );
    }
    expect(await formats()).toEqual([1, 1, 1, 1]);
  });
});

describe("the release's data folder", () => {
  const { path, run, json, serve } = useWorkshop();
  beforeEach(() => cpSync(`${FIXTURE}/gateway`, path('data'), { recursive: true }));

  async function migrated() {
    const target = await freshEmbedded(true);
    const options = {
      dataDir: path('data'),
      toStore: undefined,
      reusesStore: false,
      submitters: undefined,
      acceptLostOriginals: false,
      onProgress: () => undefined,
    };
    try {
      const { upgraded } = await migrate(options, { ...target, ledger: target.operator });
      const against = releasedReport();
      return { upgraded, report: sound(await audit(await target.auditSource!(), { against })) };
    } finally {
      await target.close();
    }
  }

  test('is audited and backed up as it is, and audited again once serve has upgraded it', async () => {
    const ledgerBytes = () => readFileSync(path('data/ledger/ledger.db'));
    const before = ledgerBytes();
    expect((await run('audit')).stdout).toMatch(/Not replayed.*Before you upgrade/s);
    await json('backup', 'copy');
    expect(await json('audit', '--data', 'copy')).toMatchObject({ format: 1 });
    expect(ledgerBytes().equals(before)).toBe(true);

    await (await serve('data')).stop();
    const lastBlock = releasedReport().channels.trades.block;
    expect((await run('audit')).stdout).toMatch(
      new RegExp(`trades +blocks 1 to ${lastBlock},.*Nothing vouches.*--against`, 's'),
    );
    expect(await json('audit', '--originals')).toMatchObject({ format: STATE_FORMAT });
  });

  test("is upgraded as it migrates, and matches the release's report", async () => {
    expect(await migrated()).toMatchObject({
      upgraded: true,
      report: { format: STATE_FORMAT, channels: { trades: { unreplayed: null } } },
    });
  });

  test('does not migrate with its upgrade half done', async () => {
    const ledger = await openEmbeddedLedger({ dir: path('data/ledger') });
    await ledger.asOperator().submit('trades', 'Upgrade', callFor(0));
    await ledger.close();
    await expect(migrated()).rejects.toThrow('Run `serve` on it once');
  });
});

test('a peer that cuts every range after two rows hides no key, coin or refund', async () => {
  const limit = jest.replaceProperty(PEER_LIMITS as { rangeResults: number }, 'rangeResults', 2);
  const market = new TestMarket(await freshEmbedded(true));
  try {
    await market.init();
    const { seller, asset } = await market.shop(0);
    const customers = await market.register(...Array(5).fill('customer'));
    for (const customer of customers) {
      await market.fund(customer, 10);
      await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
      await market.addKey(seller, ['read']);
    }
    const keys = await market.reader.query('clients', 'Keys', { account: seller.name });
    expect([keys.items.length, await market.balances(seller)]).toEqual([6, [50]]);

    await market.act(seller, 'asset.kill', { asset: asset.id, reason: 'Staged' });
    for (let part = 0; part < 2; part++) {
      await market.apply('trades', [{ step: 'kills.refund', through: 1 }]);
    }
    expect(await market.balances(...customers)).toEqual(Array(5).fill(10));
    await expectSound(market);
  } finally {
    limit.restore();
    await market.fresh.close();
  }
});
