import { readdir, rm } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { feedHead } from '../../chaincode/photos/tables';
import { LedgerFile } from '../../network/embedded/ledger-file';
import { makePrivateFolder } from '../../support/durable-file';
import { unlessMissing } from '../../support/errors';
import { hashFile } from '../../support/file-chunks';
import { lockFolder } from '../../support/folder-lock';
import { CHANNELS } from '../../protocol/channels';
import { shortId } from '../../protocol/hashing';
import { SetupError } from '../../protocol/setup-error';
import { hasMoved } from '../../gateway/data-folder';
import type { Stores } from '../../store';
import { copyAdminToken, putInPlace, withScratch } from '../transfer/folders';
import { readManifest, snapshotName, writeManifest } from './manifest';
import { checkOriginals, type Originals } from '../transfer/originals';
import { withLedgerOf } from '../transfer/source-ledger';
import { StoreCopy } from '../transfer/store-copy';
import { existingStoresOf, type MarketPlace, withStores } from '../transfer/stores';

export interface BackupOptions extends MarketPlace {
  to: string;
  /** Whether to read every original in the backup, and replace any that is damaged. */
  readsBack: boolean;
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
  const { dataDir } = options;
  return withLedgerOf(dataDir, async (live, network) => {
    if (hasMoved(dataDir)) {
      throw new SetupError(`The market in ${dataDir} has moved to Fabric. Back that up instead.`);
    }
    const source = existingStoresOf(options);
    const store = resolve(source.primary);
    if (`${dir}${sep}`.startsWith(`${store}${sep}`)) {
      throw new SetupError(`${dir} is inside the store. Choose a folder on another disk.`);
    }
    const release = await claim(dir, live, network);
    const target = { primary: join(dir, 'store'), keyFile: source.keyFile };
    // Originals pass through it unencrypted, so it is not on the backup's disk.
    const spoolName = `backup-${shortId('folder', dir)}`;
    return withStores(source, (from) =>
      withStores(target, (to) =>
        withScratch(dataDir, spoolName, (spool) =>
          withScratch(dir, 'snapshot', (scratch) =>
            copyMarket({ options, live, network, from, to, spool, scratch }),
          ),
        ),
      ),
    ).finally(release);
  });
}

interface Job {
  options: BackupOptions;
  live: LedgerFile;
  network: string;
  from: Stores;
  to: Stores;
  spool: string;
  scratch: string;
}

async function copyMarket(job: Job): Promise<BackupReport> {
  const { options, network, from, to } = job;
  const copy = new StoreCopy(from, to, job.spool);
  // Before the snapshot as well as after it, since a record that it names may be deleted.
  const erased = await copy.records();
  const takenAt = new Date().toISOString();
  const path = join(job.scratch, 'ledger.db');
  job.live.copyTo(path);
  // After it, since a file is stored before it is published.
  await copy.blobs();
  const stillErased = new Set(await copy.records());

  const snapshot = new LedgerFile(path);
  const cursor = snapshot.get(feedHead.at()) ?? 0;
  // The source is asked too, or the wrong store would pass on the strength of the last backup.
  const isKept = async (sha256: string): Promise<boolean> =>
    (await (options.readsBack ? copy.mend(sha256) : to.hasBlob(sha256))) && from.hasBlob(sha256);
  const originals = await checkOriginals(snapshot, isKept, options.acceptLostOriginals).finally(
    () => snapshot.close(),
  );
  // An earlier run may have had no key.
  if (options.storeKeyFile !== undefined) await to.encryptAll();
  await copyAdminToken(options.dataDir, options.to);
  await commit(options.to, network, path, takenAt);
  for (const name of erased) if (stillErased.has(name)) await to.deleteRecord(name);
  return { network, takenAt, cursor, originals, copied: copy.copied };
}

/** A market that was restored elsewhere has the same id as the one that went on without it. */
async function requireContinues(live: LedgerFile, dir: string, sha256: string): Promise<void> {
  const path = join(dir, snapshotName(sha256));
  if ((await unlessMissing(hashFile(path))) !== sha256) return;
  const earlier = new LedgerFile(path);
  const heads = CHANNELS.map((channel) => ({ channel, ...earlier.lastBlock(channel) }));
  earlier.close();
  const lost = heads.find(({ channel, block, hash }) => live.blockHash(channel, block) !== hash);
  if (!lost) return;
  throw new SetupError(
    `The backup in ${dir} has block ${lost.block} of ${lost.channel}, and this market does not. Check --data, or back up to a new folder.`,
  );
}

async function claim(dir: string, live: LedgerFile, network: string): Promise<() => void> {
  const manifest = await readManifest(dir);
  if (manifest && manifest.network !== network) {
    throw new SetupError(`${dir} holds a backup of another market. Choose another folder.`);
  }
  if (manifest?.snapshot) await requireContinues(live, dir, manifest.snapshot.sha256);
  if (!manifest) {
    if (((await unlessMissing(readdir(dir))) ?? []).length > 0) {
      throw new SetupError(`${dir} is neither empty nor a backup. Choose another folder.`);
    }
    await makePrivateFolder(dir);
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
