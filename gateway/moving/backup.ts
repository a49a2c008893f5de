import { mkdir, readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { feedHead } from '../../chaincode/photos/tables';
import { LedgerFile } from '../../network/embedded/ledger-file';
import { lockFolder } from '../../network/folder-lock';
import { SetupError } from '../../protocol/setup-error';
import { unlessMissing } from '../store/durable-folder';
import { copyAdminToken, putInPlace, withScratch } from './folders';
import { hashFile, readManifest, snapshotName, writeManifest } from './manifest';
import { checkOriginals, type Originals } from './originals';
import { withLedgerOf } from './source-ledger';
import { StoreCopy } from './store-copy';
import { existingStoresOf, type MarketPlace, withStores } from './stores';

export interface BackupOptions extends MarketPlace {
  to: string;
  acceptLostOriginals: boolean;
}

export interface BackupReport {
  network: string;
  takenAt: string;
  cursor: number;
  originals: Originals;
  /** Files and records that this run had to copy. */
  copied: number;
}

/**
 * Backs up an embedded market, running or not. A folder that holds an earlier backup of it gets only
 * what is new, and stays restorable until the new one is whole.
 */
export function backUp(options: BackupOptions): Promise<BackupReport> {
  const dir = resolve(options.to);
  return withLedgerOf(options.dataDir, async (live, network) => {
    const source = existingStoresOf(options);
    const release = await claim(dir, network);
    const target = { primary: join(dir, 'store'), keyFile: source.keyFile };
    return withStores(source, (from) =>
      withStores(target, (to) =>
        withScratch(dir, async (scratch) => {
          const copy = new StoreCopy(from, to, scratch);
          // Before the snapshot as well as after it, since a record that it names may be deleted.
          const erased = await copy.records();
          const takenAt = new Date().toISOString();
          const path = join(scratch, 'ledger.db');
          live.copyTo(path);
          // After it, since a file is stored before it is published.
          await copy.blobs();
          const stillErased = new Set(await copy.records());

          const snapshot = new LedgerFile(path);
          const cursor = snapshot.get(feedHead.at()) ?? 0;
          const isKept = (sha256: string): Promise<boolean> => to.hasBlob(sha256);
          const originals = await checkOriginals(
            snapshot,
            isKept,
            options.acceptLostOriginals,
          ).finally(() => snapshot.close());
          await copyAdminToken(options.dataDir, dir);
          await commit(dir, network, path, takenAt);
          for (const name of erased) if (stillErased.has(name)) await to.deleteRecord(name);
          return { network, takenAt, cursor, originals, copied: copy.copied };
        }),
      ),
    ).finally(release);
  });
}

async function claim(dir: string, network: string): Promise<() => void> {
  const manifest = await readManifest(dir);
  if (manifest && manifest.network !== network) {
    throw new SetupError(`${dir} holds a backup of another market. Choose another folder.`);
  }
  if (!manifest) {
    if (((await unlessMissing(readdir(dir))) ?? []).length > 0) {
      throw new SetupError(`${dir} is neither empty nor a backup. Choose another folder.`);
    }
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await writeManifest(dir, { network, snapshot: null });
  }
  return lockFolder(join(dir, 'backup.lock'));
}

async function commit(dir: string, network: string, path: string, takenAt: string): Promise<void> {
  const sha256 = await hashFile(path);
  await putInPlace(path, join(dir, snapshotName(sha256)));
  await writeManifest(dir, { network, snapshot: { takenAt, sha256 } });
  for (const name of await readdir(dir)) {
    const isOlder = /^ledger-[0-9a-f]+\.db$/.test(name) && name !== snapshotName(sha256);
    if (isOlder) await rm(join(dir, name));
  }
}
