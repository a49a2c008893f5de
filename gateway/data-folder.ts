import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { lockFolder } from '../network/folder-lock';
import { SetupError } from '../protocol/setup-error';

export const ADMIN_TOKEN_FILE = 'admin.token';

const MOVED_MARK = 'moved-to-fabric.txt';
const MOVED_NOTE = `This market has been migrated to Fabric, or is on its way there.
Serving it from here as well would let the same coins be spent twice.
Delete this file only if the network that it was moving to has been removed for good.
`;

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
  const release = lockDataFolder(dataDir);
  const problem = mismatch(dataDir, kind);
  if (problem === undefined) return release;
  release();
  throw new SetupError(`The data folder ${dataDir} ${problem}`);
}

/** For once the network has answered, so that a mistyped command leaves no mark. */
export function markAsOnFabric(dataDir: string): void {
  writeFileSync(join(dataDir, FABRIC_MARK), FABRIC_NOTE, { mode: 0o600 });
}

export function markAsMoved(dataDir: string): Promise<void> {
  return writeFileAtomic(join(dataDir, MOVED_MARK), MOVED_NOTE, { mode: 0o600 });
}

export function lockDataFolder(dataDir: string): () => void {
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
  if (existsSync(join(dataDir, MOVED_MARK))) {
    return `holds a market that has moved to Fabric (see ${MOVED_MARK}). Finish with \`migrate\` if need be, and serve it with --network and a new --data.`;
  }
  if (kind === 'fabric' && existsSync(embeddedLedgerDir(dataDir))) {
    return 'holds an embedded ledger, which is another market. Give a gateway on Fabric its own folder with --data.';
  }
  if (kind === 'embedded' && existsSync(join(dataDir, FABRIC_MARK))) {
    return 'belongs to a gateway on Fabric. Add --network or --connection-profile, or name another folder with --data for an embedded ledger.';
  }
  return undefined;
}
