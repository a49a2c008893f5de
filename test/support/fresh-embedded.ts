import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EmbeddedSource } from '../../operator/audit';
import { EMBEDDED_MSP_ID, openEmbeddedLedger } from '../../network/embedded';
import { ledgerFileIn } from '../../network/embedded/ledger-file';
import { DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import type { FreshLedger } from '../conformance/market';

/** An embedded ledger in a folder of its own, which closing it removes. */
export async function freshEmbedded(bulk: boolean): Promise<FreshLedger> {
  const dir = mkdtempSync(join(tmpdir(), 'hyperpubsub-ledger-'));
  const ledger = await openEmbeddedLedger({ dir, bulk });
  return {
    ledger,
    operator: ledger.asOperator(),
    mspId: EMBEDDED_MSP_ID,
    names: DEFAULT_CHANNEL_NAMES,
    auditSource: () => new EmbeddedSource(ledgerFileIn(dir)),
    async close() {
      await ledger.close();
      rmSync(dir, { recursive: true });
    },
  };
}
