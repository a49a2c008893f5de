import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pipelineTables } from '../../chaincode/runtime/tables';
import type { EarlierReport } from '../../operator/audit';
import { LedgerFile, ledgerFileIn } from '../../network/embedded/ledger-file';
import { byChannel } from '../../protocol/channels';
import { sha256Hex } from '../../protocol/hashing';

/** What version 0.1.0 stored. Work on a copy: even reading a database can leave files beside it. */
export const FIXTURE = resolve(__dirname, '../fixtures/0.1.0');

/** A new folder with that version's embedded ledger in it. The caller removes it. */
export function copyReleasedLedger(): string {
  const dir = mkdtempSync(join(tmpdir(), 'hps-released-'));
  copyFileSync(ledgerFileIn(join(FIXTURE, 'gateway', 'ledger')), ledgerFileIn(dir));
  return dir;
}

function reading<T>(read: (file: LedgerFile) => T): T {
  const dir = copyReleasedLedger();
  const file = new LedgerFile(ledgerFileIn(dir));
  try {
    return read(file);
  } finally {
    file.close();
    rmSync(dir, { recursive: true });
  }
}

export const releasedRows = () =>
  reading((file) => byChannel((channel) => [...file.rows(channel)]));

/** As that version's audit reported it, with each value hashed as the text that was stored. */
export function releasedReport(): EarlierReport {
  return reading((file) => ({
    ledger: 'embedded',
    network: file.get(pipelineTables.clients.market.at())!.network,
    channels: byChannel((channel) => {
      const rows = [...file.rows(channel)].filter(([key]) => key !== 'market');
      const stateHash = sha256Hex(rows.map((row) => JSON.stringify(row)).join(''));
      return { ...file.lastBlock(channel), stateHash };
    }),
  }));
}
