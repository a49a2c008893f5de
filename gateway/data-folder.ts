import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ledgerFileIn } from '../network/embedded/ledger-file';
import { writePrivateFile } from '../support/durable-file';
import { lockFolder } from '../support/folder-lock';
import { SetupError } from '../protocol/setup-error';

export const ADMIN_TOKEN_FILE = 'admin.token';

export const MOVED_MARK = 'moved-to-fabric.txt';
const MOVED_NOTE = `This market has been migrated to Fabric, or is on its way there.
Serving it from here as well would let the same coins be spent twice.
Delete this file only if the network that it was moving to has been removed for good.
`;

const RESTORING_MARK = 'restoring.txt';
const RESTORING_NOTE =
  'A restore into this folder has begun. Run the same command again to finish it.\n';

const EMBEDDED_MARK = 'embedded.txt';
const EMBEDDED_NOTE = `This folder has held a HyperPubSub market, in ledger/.
If that is lost, restore a backup. Delete this file only to start a new, empty market here.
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
export function claimDataFolder(dataDir: string, kind: LedgerKind | 'restore'): () => void {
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

/** For once the market is open. Without it, a lost ledger would silently become a new market. */
export function markAsEmbedded(dataDir: string): void {
  const path = join(dataDir, EMBEDDED_MARK);
  if (!existsSync(path)) writeFileSync(path, EMBEDDED_NOTE, { mode: 0o600 });
}

export function isRestoring(dataDir: string): boolean {
  return existsSync(join(dataDir, RESTORING_MARK));
}

export function markAsRestoring(dataDir: string, isSo: boolean): Promise<void> {
  const path = join(dataDir, RESTORING_MARK);
  return isSo ? writePrivateFile(path, RESTORING_NOTE) : rm(path, { force: true });
}

export function hasMoved(dataDir: string): boolean {
  return existsSync(join(dataDir, MOVED_MARK));
}

export function markAsMoved(dataDir: string): Promise<void> {
  return writePrivateFile(join(dataDir, MOVED_MARK), MOVED_NOTE);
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

function mismatch(dataDir: string, kind: LedgerKind | 'restore'): string | undefined {
  if (hasMoved(dataDir)) {
    return `holds a market that has moved to Fabric (see ${MOVED_MARK}). Finish with \`migrate\` if need be, and serve it with --network and a new --data.`;
  }
  if (kind === 'fabric' && existsSync(embeddedLedgerDir(dataDir))) {
    return 'holds an embedded ledger, which is another market. Give a gateway on Fabric its own folder with --data.';
  }
  if (kind !== 'fabric' && existsSync(join(dataDir, FABRIC_MARK))) {
    return 'belongs to a gateway on Fabric. Add --network or --connection-profile, or name another folder with --data for an embedded ledger.';
  }
  if (kind === 'embedded' && !hasLedger(dataDir)) {
    if (isRestoring(dataDir)) return 'holds a restore that did not finish. Run `restore` again.';
    if (existsSync(join(dataDir, EMBEDDED_MARK))) {
      return `has lost its ledger. Restore a backup, or see ${EMBEDDED_MARK} there.`;
    }
  }
  return undefined;
}

function hasLedger(dataDir: string): boolean {
  const path = ledgerFileIn(embeddedLedgerDir(dataDir));
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > 0;
}
