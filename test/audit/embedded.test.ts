import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { audit, EmbeddedSource } from '../../operator/audit';
import { EMBEDDED_MSP_ID, openEmbeddedLedger } from '../../network/embedded';
import { ledgerFileIn } from '../../network/embedded/ledger-file';
import { DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { TestMarket } from '../conformance/market';
import { sound } from '../support/audited';
import { embeddedForger } from './embedded-forger';
import { type History, playHistory } from './history';
import { tamperingTests } from './tampering';

// With characters that mean something in a URL, which is how the file is opened read-only.
const dir = mkdtempSync(join(tmpdir(), 'hps-audit ?#%ü-'));
const copies: ReturnType<typeof embeddedForger>[] = [];
let history: History;

beforeAll(async () => {
  const ledger = await openEmbeddedLedger({ dir });
  const market = new TestMarket({
    ledger,
    operator: ledger.asOperator(),
    mspId: EMBEDDED_MSP_ID,
    names: DEFAULT_CHANNEL_NAMES,
    close: () => ledger.close(),
  });
  await market.init();
  history = await playHistory(market);
});
afterAll(async () => {
  for (const each of copies) each.close();
  await history?.market.fresh.close();
  rmSync(dir, { recursive: true });
});

function copy() {
  copies.push(embeddedForger(ledgerFileIn(dir), join(dir, `copy-${copies.length}.db`)));
  return copies.at(-1)!;
}

describe('an audit of a tampered embedded ledger', () => {
  tamperingTests(() => history, copy);

  test.each([
    [
      'a key added after all the others',
      `INSERT INTO state VALUES ('photos', CAST('zz' AS BLOB), CAST('1' AS BLOB))`,
      { check: 'state', channel: 'photos', key: 'zz' },
    ],
    [
      'a key that was typed in as text',
      `INSERT INTO state VALUES ('admin', 'mint|7', '{}')`,
      { check: 'state', channel: 'admin', key: 'mint|7' },
    ],
    [
      'a value that is not JSON',
      `UPDATE state SET value = 'oops' WHERE key = CAST('head' AS BLOB)`,
      { check: 'state', key: 'head', expected: 4, found: 'oops' },
    ],
    [
      'a changed time',
      `UPDATE transactions SET time_ms = time_ms + 1 WHERE channel = 'admin' AND block = 2`,
      { check: 'chain', channel: 'admin', block: 2 },
    ],
    [
      'a missing first block',
      `DELETE FROM blocks WHERE channel = 'clients' AND number = 1`,
      { check: 'chain', channel: 'clients', block: 1 },
    ],
    [
      'a transaction outside any block',
      `UPDATE transactions SET block = 99 WHERE channel = 'photos' AND block = 5;
       DELETE FROM blocks WHERE channel = 'photos' AND number = 5`,
      { check: 'chain', channel: 'photos', block: 99 },
    ],
    [
      'a removed last block',
      `DELETE FROM transactions WHERE channel = 'photos' AND block = 5;
       DELETE FROM blocks WHERE channel = 'photos' AND number = 5`,
      { check: 'state', channel: 'photos' },
    ],
    [
      'an emptied channel',
      `DELETE FROM transactions WHERE channel = 'trades';
       DELETE FROM blocks WHERE channel = 'trades'; DELETE FROM state WHERE channel = 'trades'`,
      { check: 'state', channel: 'trades' },
    ],
  ])('it finds %s', async (_name, statements, finding) => {
    const forger = copy();
    for (const sql of statements.split(';')) forger.run(sql);
    expect(await audit(await forger.source())).toMatchObject({ ok: false, finding });
  });

  test("it finds an operator's transaction that a gateway made", async () => {
    const forger = copy();
    forger.run(`UPDATE transactions SET creator = 'client' WHERE channel = 'admin' AND block = 1`);
    forger.rehash('admin', 'chain');
    expect(await audit(await forger.source())).toMatchObject({
      finding: { channel: 'admin', block: 1, problem: expect.stringContaining('Only an admin') },
    });
  });

  test('it finds an event that does not tell what happened', async () => {
    const forger = copy();
    forger.run(`UPDATE transactions SET event = x'' WHERE id = ?`, history.sale.at.transaction);
    forger.rehash('trades', 'chain');
    expect(await audit(await forger.source())).toMatchObject({
      finding: { ...history.sale.at, problem: expect.stringContaining('event') },
    });
  });

  test('a ledger that was put back is sound, but not against a later report', async () => {
    const backup = copy();
    await history.market.register('customer');
    const against = sound(await audit(new EmbeddedSource(ledgerFileIn(dir))));

    const earlier = sound(await audit(await backup.source()));
    sound(await audit(new EmbeddedSource(ledgerFileIn(dir)), { against: earlier }));
    expect(await audit(await backup.source(), { against })).toMatchObject({
      finding: { check: 'history', channel: 'clients', expected: against.channels.clients.block },
    });
  });

  test('a newer format is refused, and not called a forgery', async () => {
    const forger = copy();
    forger.run('PRAGMA user_version = 99');
    expect(() => forger.source()).toThrow(/newer version/);
  });
});
