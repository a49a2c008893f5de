import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { STATE_FORMAT } from '../../chaincode/runtime/tables';
import { audit, type EarlierReport, EmbeddedSource } from '../../operator/audit';
import { EMBEDDED_MSP_ID, openEmbeddedLedger } from '../../network/embedded';
import { ledgerFileIn } from '../../network/embedded/ledger-file';
import { upgradeMarket } from '../../network/market';
import { byChannel, type Channel, DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { TestMarket } from '../conformance/market';
import { sound } from '../support/audited';
import { copyReleasedLedger, releasedReport, releasedRows } from '../upgrade/released-state';
import { embeddedForger } from './embedded-forger';
import { withForgedSignature } from './history';

type Forger = ReturnType<typeof embeddedForger>;

const released = releasedReport();
const rows = releasedRows();
const stored = (channel: Channel, start: string) => {
  const [key, json] = rows[channel].find(([name]) => name.startsWith(start))!;
  return { key, value: JSON.parse(json) };
};
const marketIn = (format: number, more = {}) => ({
  market: { ...stored('trades', 'market').value, format, ...more },
});
/** No check of state looks at it, so only a replay can tell that it is forged. */
const FORGED = { 'subscription|cal|desk': { ...stored('clients', 'subscription|').value, q: 'x' } };

const dirs: string[] = [];
afterAll(() => dirs.forEach((dir) => rmSync(dir, { recursive: true })));

function kept(dir: string): string {
  dirs.push(dir);
  return dir;
}
const releasedLedger = () => kept(copyReleasedLedger());
const newFolder = () => kept(mkdtempSync(join(tmpdir(), 'hps-forged-')));

function forged(from: string, forge: (forger: Forger) => void): string {
  const dir = newFolder();
  const forger = embeddedForger(ledgerFileIn(from), ledgerFileIn(dir));
  forge(forger);
  forger.close();
  return dir;
}

async function upgraded(dir: string): Promise<string> {
  const ledger = await openEmbeddedLedger({ dir });
  await upgradeMarket(ledger.asOperator()).finally(() => ledger.close());
  return dir;
}

const auditOf = (dir: string, against?: EarlierReport) =>
  audit(new EmbeddedSource(ledgerFileIn(dir)), { against });

const unreplayed = (vouched: boolean) => ({
  channels: byChannel((channel) => ({
    unreplayed: { firstBlock: 1, lastBlock: released.channels[channel].block, vouched },
  })),
});

let honest: string;
beforeAll(async () => void (honest = await upgraded(releasedLedger())));

test('the report names the blocks that were not replayed, and whether a report vouches', async () => {
  const alone = sound(await auditOf(honest));
  expect(alone).toMatchObject({ format: STATE_FORMAT, ...unreplayed(false) });
  const vouched = sound(await auditOf(honest, released));
  expect(vouched).toMatchObject(unreplayed(true));

  // A later report passes on the word that it was given, and no more.
  expect(await auditOf(honest, vouched)).toMatchObject(unreplayed(true));
  expect(await auditOf(honest, alone)).toMatchObject(unreplayed(false));
  const beforeUpgrade = sound(await auditOf(releasedLedger()));
  expect(beforeUpgrade).toMatchObject({ format: 1, counts: { requests: 0 } });
  expect(await auditOf(honest, beforeUpgrade)).toMatchObject(unreplayed(false));
});

describe('in blocks of the earlier format it finds', () => {
  const asset = stored('photos', 'asset|');
  const outcome = stored('trades', 'outcome|');

  test.each<[string, Channel, Record<string, unknown>, string]>([
    ['a rewritten version', 'photos', { [asset.key]: { ...asset.value, title: 'x' } }, 'rewrite'],
    ['a format that no Upgrade raised', 'trades', marketIn(STATE_FORMAT), 'rewrite'],
    ['a negative wallet', 'trades', { 'wallet|cal': { coins: -1 } }, 'money'],
    ['coins from nowhere', 'trades', { 'wallet|cal': { coins: 1e6 } }, 'money'],
    [
      'an outcome that nobody signed for',
      'trades',
      { 'outcome|cal|x': outcome.value },
      'signature',
    ],
  ])('%s', async (_, channel, writes, check) => {
    const dir = forged(releasedLedger(), (forger) => forger.append(channel, { writes }));
    expect(await auditOf(dir)).toMatchObject({ ok: false, finding: { check } });
  });

  test.each(['clients', 'admin', 'photos', 'trades'] as const)(
    'a forged signature on %s',
    async (channel) => {
      let block;
      const dir = forged(honest, (forger) => {
        const victim = forger.transactionsOf(channel).findLast(({ args }) => /^\["/.test(args[0]))!;
        ({ block } = victim);
        forger.edit(channel, { block, transaction: victim.id }, (editable) => {
          const [first, ...rest] = JSON.parse(editable.argument);
          editable.argument = JSON.stringify([withForgedSignature(first), ...rest]);
        });
        forger.rehash(channel, 'chain');
      });
      expect(await auditOf(dir)).toMatchObject({ finding: { check: 'signature', channel, block } });
    },
  );
});

describe('the upgrade hides no forgery', () => {
  const UPGRADE = { name: 'Upgrade', argument: JSON.stringify({ to: STATE_FORMAT, rows: 1 }) };

  test.each([0, -1])('in its own transaction %i', async (place) => {
    let block;
    const dir = forged(honest, (forger) => {
      const upgrades = forger.transactionsOf('clients').filter(({ name }) => name === 'Upgrade');
      const victim = upgrades.at(place)!;
      ({ block } = victim);
      forger.edit('clients', { block, transaction: victim.id }, ({ writes }) => {
        for (const [key, value] of Object.entries(FORGED)) writes.set(key, JSON.stringify(value));
      });
      forger.rehash('clients', 'chain');
    });
    expect(await auditOf(dir, released)).toMatchObject({
      finding: { check: 'replay', block, key: 'subscription|cal|desk' },
    });
  });

  test.each<[string, Parameters<Forger['append']>[1], string]>([
    ['in a further Upgrade', { ...UPGRADE, writes: FORGED }, 'replay'],
    ['behind a format that a batch lowers', { writes: marketIn(1) }, 'rewrite'],
    ['behind a format that an Upgrade lowers', { ...UPGRADE, writes: marketIn(1) }, 'replay'],
    ['behind a second Init', { name: 'Init', writes: marketIn(1) }, 'rewrite'],
    [
      'in a migration that is run again',
      { ...UPGRADE, writes: marketIn(STATE_FORMAT, { upgrading: { migration: 0, after: '' } }) },
      'replay',
    ],
  ])('%s', async (_, transaction, check) => {
    const dir = forged(honest, (forger) => forger.append('clients', transaction));
    expect(await auditOf(dir, released)).toMatchObject({ finding: { check, channel: 'clients' } });
  });

  test('in a batch between its pages', async () => {
    const halfway = releasedLedger();
    const ledger = await openEmbeddedLedger({ dir: halfway });
    const raise = JSON.stringify({ to: STATE_FORMAT, rows: 0 });
    await ledger.asOperator().submit('clients', 'Upgrade', [raise]);
    await ledger.close();
    const dir = forged(halfway, (forger) => forger.append('clients', { writes: FORGED }));
    expect(await auditOf(await upgraded(dir), released)).toMatchObject({
      finding: { check: 'replay', problem: expect.stringContaining('being upgraded') },
    });
  });

  test('by coming late, after the report was made', async () => {
    const dir = await upgraded(
      forged(releasedLedger(), (forger) => forger.append('clients', { writes: FORGED })),
    );
    const block = released.channels.clients.block + 1;
    expect(await auditOf(dir)).toMatchObject({
      channels: { clients: { unreplayed: { lastBlock: block, vouched: false } } },
    });
    expect(await auditOf(dir, released)).toMatchObject({
      finding: { check: 'history', channel: 'clients', block },
    });
  });

  test('by claiming that one channel of a new market is old', async () => {
    const young = newFolder();
    const ledger = await openEmbeddedLedger({ dir: young });
    const market = new TestMarket({
      ledger,
      operator: ledger.asOperator(),
      mspId: EMBEDDED_MSP_ID,
      names: DEFAULT_CHANNEL_NAMES,
      close: () => ledger.close(),
    });
    await market.init();
    await market.shop(5).finally(() => ledger.close());
    const dir = forged(young, (forger) => {
      const [{ block, id }] = forger.transactionsOf('photos');
      forger.edit('photos', { block, transaction: id }, ({ writes }) => {
        writes.set('market', JSON.stringify({ ...JSON.parse(writes.get('market')!), format: 1 }));
        forger.setState('photos', 'market', writes.get('market'));
      });
      forger.rehash('photos', 'chain');
    });
    expect(await auditOf(dir)).toMatchObject({
      finding: { channel: 'photos', problem: expect.stringContaining('opened in this one') },
    });
  });
});
