import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { EMBEDDED_MSP_ID, openEmbeddedLedger } from '../network/embedded';
import type { FabricSdk } from '../network/fabric';
import type { Ledger } from '../network/ledger';
import { initMarket } from '../network/market';
import { DEFAULT_CHANNEL_NAMES } from '../protocol/channels';

const ADMIN_TOKEN_FILE = 'admin.token';

export interface LedgerChoice {
  dataDir: string;
  /** The folder of a Fabric network that `network up` made. Without it, the ledger is embedded. */
  network?: string | undefined;
  sdk?: FabricSdk | undefined;
}

export interface OpenLedger {
  ledger: Ledger;
  /** Where the first admin's token is, unless the operator has moved it. */
  adminTokenFile: string | null;
}

export async function openLedger({ dataDir, network, sdk }: LedgerChoice): Promise<OpenLedger> {
  const tokenFile = join(network ?? dataDir, ADMIN_TOKEN_FILE);
  const ledger =
    network === undefined
      ? await openEmbeddedMarket(dataDir, tokenFile)
      : await (await import('../network/fabric/index.js')).connectNetwork(network, { sdk });
  return { ledger, adminTokenFile: existsSync(tokenFile) ? tokenFile : null };
}

async function openEmbeddedMarket(dataDir: string, tokenFile: string): Promise<Ledger> {
  const ledger = await openEmbeddedLedger({ dir: join(dataDir, 'ledger') });
  try {
    const submitters = [EMBEDDED_MSP_ID];
    await initMarket(ledger.asOperator(), { names: DEFAULT_CHANNEL_NAMES, submitters, tokenFile });
    return ledger;
  } catch (error) {
    await ledger.close();
    throw error;
  }
}
