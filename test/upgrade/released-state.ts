import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { LedgerFile, ledgerFileIn } from '../../network/embedded/ledger-file';
import { byChannel } from '../../protocol/channels';

/** What version 0.1.0 stored. Work on a copy: even reading a database can leave files beside it. */
export const FIXTURE = resolve(__dirname, '../fixtures/0.1.0');

/** A new folder with that version's embedded ledger in it. The caller removes it. */
export function copyReleasedLedger(): string {
  const dir = mkdtempSync(join(tmpdir(), 'hps-released-'));
  copyFileSync(ledgerFileIn(join(FIXTURE, 'gateway', 'ledger')), ledgerFileIn(dir));
  return dir;
}

export function releasedRows() {
  const dir = copyReleasedLedger();
  const file = new LedgerFile(ledgerFileIn(dir));
  const rows = byChannel((channel) => [...file.rows(channel)]);
  file.close();
  rmSync(dir, { recursive: true });
  return rows;
}
