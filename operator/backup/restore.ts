import { existsSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { openEmbeddedLedger } from '../../network/embedded';
import { LedgerFile, ledgerFileIn } from '../../network/embedded/ledger-file';
import { networkIdOf, upgradeMarket } from '../../network/market';
import { skipLostCursors } from '../../network/market/skip-lost-cursors';
import { SetupError } from '../../protocol/setup-error';
import {
  claimDataFolder,
  embeddedLedgerDir,
  isRestoring,
  markAsRestoring,
} from '../../gateway/data-folder';
import { hashFile } from '../../support/file-chunks';
import { copyAdminToken, putInPlace, withScratch } from '../transfer/folders';
import { type Manifest, readManifest, snapshotName } from './manifest';
import { checkOriginals, type Originals } from '../transfer/originals';
import { isEmpty, StoreCopy } from '../transfer/store-copy';
import { type MarketPlace, storesOf, withStores } from '../transfer/stores';

export interface RestoreOptions extends MarketPlace {
  from: string;
  /** Whether `store` and `backupStore` may hold files already. */
  reusesStore: boolean;
  acceptLostOriginals: boolean;
}

export interface RestoreReport {
  network: string;
  takenAt: string;
  /** Where the feed goes on. */
  cursor: number;
  originals: Originals;
  adminTokenFile: string | null;
}

/** Makes a data folder from a backup. The ledger appears last, so a run that fails can be repeated. */
export async function restore(options: RestoreOptions): Promise<RestoreReport> {
  const [dir, dataDir] = [resolve(options.from), resolve(options.dataDir)];
  const snapshot = (await readManifest(dir))?.snapshot;
  if (!snapshot) throw new SetupError(`There is no finished backup in ${dir}.`);
  if (existsSync(embeddedLedgerDir(dataDir))) {
    throw new SetupError(
      `${dataDir} holds a market, and is left as it is. Move it away, or name a new folder with --data.`,
    );
  }

  const release = claimDataFolder(dataDir, 'restore');
  return withScratch(dataDir, 'restore', async (scratch) => {
    const ledgerDir = join(scratch, 'ledger');
    await copySnapshot(dir, snapshot, ledgerDir);
    const originals = await copyFiles(options, ledgerFileIn(ledgerDir), scratch);

    const ledger = await openEmbeddedLedger({ dir: ledgerDir });
    const { takenAt } = snapshot;
    const reopen = async (): Promise<{ network: string; cursor: number }> => {
      const operator = ledger.asOperator();
      await upgradeMarket(operator);
      return { network: await networkIdOf(ledger), cursor: await skipLostCursors(operator) };
    };
    const reopened = await reopen().finally(() => ledger.close());
    const adminTokenFile = await copyAdminToken(dir, dataDir);
    await putInPlace(ledgerDir, embeddedLedgerDir(dataDir));
    await markAsRestoring(dataDir, false);
    return { ...reopened, takenAt, originals, adminTokenFile };
  }).finally(release);
}

async function copySnapshot(
  dir: string,
  { sha256 }: NonNullable<Manifest['snapshot']>,
  ledgerDir: string,
): Promise<void> {
  const [from, to] = [join(dir, snapshotName(sha256)), ledgerFileIn(ledgerDir)];
  if (!existsSync(from)) throw new SetupError(`The backup has lost its ledger, ${from}.`);
  await mkdir(ledgerDir, { mode: 0o700 });
  await copyFile(from, `${to}.partial`);
  if ((await hashFile(`${to}.partial`)) !== sha256) {
    throw new SetupError(`${from} is damaged: it does not match its hash. Use another backup.`);
  }
  await putInPlace(`${to}.partial`, to);
}

function copyFiles(options: RestoreOptions, ledgerPath: string, spool: string): Promise<Originals> {
  const backedUp = {
    primary: join(options.from, 'store'),
    keyFile: options.storeKeyFile,
    existing: 'all' as const,
  };
  return withStores(backedUp, async (from) => {
    if (!options.reusesStore && !isRestoring(options.dataDir)) await requireEmptyStores(options);
    return withStores(storesOf(options), async (to) => {
      await markAsRestoring(options.dataDir, true);
      const copy = new StoreCopy(from, to, spool);
      await copy.blobs();
      await copy.records();
      const ledger = new LedgerFile(ledgerPath);
      const isKept = (sha256: string): Promise<boolean> => copy.mend(sha256);
      return checkOriginals(ledger, isKept, options.acceptLostOriginals).finally(() =>
        ledger.close(),
      );
    });
  });
}

/** Opens each by itself, since of two that are opened together an empty one fills from the other. */
async function requireEmptyStores({
  store,
  backupStore,
  storeKeyFile,
}: MarketPlace): Promise<void> {
  for (const primary of [store, backupStore]) {
    if (primary === undefined) continue;
    await withStores({ primary, keyFile: storeKeyFile }, async (named) => {
      if (await isEmpty(named)) return;
      throw new SetupError(
        `The store ${named.labels.join()} is not empty. If no other market uses it any more, add --reuse-store.`,
      );
    });
  }
}
