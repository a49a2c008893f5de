import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lockFolder } from '../network/folder-lock';
import { SetupError } from '../protocol/setup-error';

const FABRIC_MARK = 'on-fabric.txt';
const FABRIC_NOTE = `This folder belongs to a HyperPubSub gateway on a Fabric network.
The market is on that network, not here.
`;

export type LedgerKind = 'embedded' | 'fabric';

export function embeddedLedgerDir(dataDir: string): string {
  return join(dataDir, 'ledger');
}

/**
 * Takes a gateway's folder for this process, and gives the function that releases it. A folder
 * serves one kind of ledger for good, or a forgotten flag would show users another market.
 */
export function claimDataFolder(dataDir: string, kind: LedgerKind): () => void {
  const release = lock(dataDir);
  const problem = mismatch(dataDir, kind);
  if (problem === undefined) return release;
  release();
  throw new SetupError(`The data folder ${dataDir} ${problem}`);
}

/** For once the network has answered, so that a mistyped command leaves no mark. */
export function markAsOnFabric(dataDir: string): void {
  writeFileSync(join(dataDir, FABRIC_MARK), FABRIC_NOTE, { mode: 0o600 });
}

function lock(dataDir: string): () => void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    return lockFolder(join(dataDir, 'gateway.lock'));
  } catch (cause) {
    if (cause instanceof SetupError) throw cause;
    const reason = (cause as Error).message;
    throw new SetupError(`Cannot use the data folder ${dataDir}: ${reason}`, { cause });
  }
}

function mismatch(dataDir: string, kind: LedgerKind): string | undefined {
  if (kind === 'fabric' && existsSync(embeddedLedgerDir(dataDir))) {
    return 'holds an embedded ledger, which is another market. Give a gateway on Fabric its own folder with --data.';
  }
  if (kind === 'embedded' && existsSync(join(dataDir, FABRIC_MARK))) {
    return 'belongs to a gateway on Fabric. Add --network or --connection-profile, or name another folder with --data for an embedded ledger.';
  }
  return undefined;
}
