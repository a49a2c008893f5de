import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { MarketAddress } from '../network/fabric/market-address';
import type { Ledger } from '../network/ledger';
import { initMarket, upgradeMarket } from '../network/market';
import { DEFAULT_CHANNEL_NAMES } from '../protocol/channels';
import type { LedgerKind } from '../protocol/http/status';
import {
  ADMIN_TOKEN_FILE,
  claimDataFolder,
  embeddedLedgerDir,
  markAsEmbedded,
  markAsOnFabric,
} from './data-folder';

/** With neither `network` nor `connection`, the ledger is embedded in the data folder. */
export interface LedgerChoice extends MarketAddress {
  dataDir: string;
  /** Hears of an embedded ledger's upgrade, which can take a while. */
  onProgress?: (step: string) => void;
}

export interface OpenLedger {
  /** Closing it also releases the data folder. */
  ledger: Ledger;
  ledgerKind: LedgerKind;
  /** Where the first admin's token is, unless it is elsewhere or the operator has moved it. */
  adminTokenFile: string | null;
}

export async function openLedger(choice: LedgerChoice): Promise<OpenLedger> {
  const { dataDir, network, connection } = choice;
  const isEmbedded = network === undefined && connection === undefined;
  const tokenFile = join(network ?? dataDir, ADMIN_TOKEN_FILE);
  const ledgerKind = isEmbedded ? 'embedded' : 'fabric';
  const release = claimDataFolder(dataDir, ledgerKind);
  try {
    const ledger = await (isEmbedded ? openEmbedded(choice, tokenFile) : openOnFabric(choice));
    const adminTokenFile = existsSync(tokenFile) ? tokenFile : null;
    return { ledger: releasing(ledger, release), ledgerKind, adminTokenFile };
  } catch (error) {
    release();
    throw error;
  }
}

async function openEmbedded(
  { dataDir, onProgress }: LedgerChoice,
  tokenFile: string,
): Promise<Ledger> {
  const { EMBEDDED_MSP_ID, openEmbeddedLedger } = await import('../network/embedded/index.js');
  const ledger = await openEmbeddedLedger({ dir: embeddedLedgerDir(dataDir) });
  return prepared(ledger, async () => {
    const submitters = [EMBEDDED_MSP_ID];
    await initMarket(ledger.asOperator(), { names: DEFAULT_CHANNEL_NAMES, submitters, tokenFile });
    await upgradeMarket(ledger.asOperator(), onProgress);
    markAsEmbedded(dataDir);
  });
}

async function openOnFabric(choice: LedgerChoice): Promise<Ledger> {
  const { connectToMarket } = await import('../network/fabric/market-address.js');
  return prepared(await connectToMarket(choice), () => markAsOnFabric(choice.dataDir));
}

async function prepared(ledger: Ledger, prepare: () => unknown): Promise<Ledger> {
  try {
    await prepare();
    return ledger;
  } catch (error) {
    await ledger.close();
    throw error;
  }
}

function releasing(ledger: Ledger, release: () => void): Ledger {
  return {
    evaluate: ledger.evaluate.bind(ledger),
    submit: ledger.submit.bind(ledger),
    catchUp: ledger.catchUp.bind(ledger),
    events: ledger.events.bind(ledger),
    attest: ledger.attest?.bind(ledger),
    close: () => ledger.close().finally(release),
  };
}
