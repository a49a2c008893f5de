import { resolve } from 'node:path';
import type { LedgerFile } from '../../network/embedded/ledger-file';
import type { Connected } from '../../network/fabric/market-address';
import { upgradeMarket } from '../../network/market';
import { ChannelImport } from '../../network/market/channel-import';
import { type Channel, CHANNELS } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';
import { hasMoved, lockDataFolder, markAsMoved, MOVED_MARK } from '../../gateway/data-folder';
import type { Stores } from '../../store';
import { withScratch } from '../transfer/folders';
import { checkOriginals, type Originals } from '../transfer/originals';
import { withLedgerOf } from '../transfer/source-ledger';
import { readBlob, StoreCopy } from '../transfer/store-copy';
import { existingStoresOf, type MarketPlace, withStores } from '../transfer/stores';

export interface MigrateOptions extends MarketPlace {
  /** Without it, the files stay in the store where they are. */
  toStore: string | undefined;
  /** Whether `toStore` may hold files that this market's store does not. */
  reusesStore: boolean;
  /** The organisations that run gateways. By default, the operator's alone. */
  submitters: string[] | undefined;
  acceptLostOriginals: boolean;
  onProgress(step: string): void;
}

export interface MigrationReport {
  network: string;
  rows: Record<Channel, number>;
  /** `null` if an earlier run had opened the market. */
  originals: Originals | null;
  /** Whether this run brought it to the present format. */
  upgraded: boolean;
}

/**
 * Moves a stopped embedded market to a ledger on which `Init` has not been run. No channel opens
 * until all state and all files have been read back, and a run that is cut off can be repeated.
 */
export function migrate(options: MigrateOptions, target: Connected): Promise<MigrationReport> {
  const dataDir = resolve(options.dataDir);
  return withLedgerOf(dataDir, async (source, network) => {
    const release = lockDataFolder(dataDir);
    try {
      const imports: ChannelImport[] = [];
      for (const channel of CHANNELS) {
        imports.push(await ChannelImport.resume(channel, source, target.ledger));
      }
      if (hasMoved(dataDir) && !imports.some(({ hasBegun }) => hasBegun)) {
        throw new SetupError(
          `The market in ${dataDir} has moved, or begun to move, to another network. See ${MOVED_MARK} there.`,
        );
      }
      const waiting = imports.filter(({ isOpen }) => !isOpen);
      const originals = waiting.length > 0 ? await move(options, source, waiting, target) : null;
      const upgraded = await upgradeMarket(target.ledger, (step) => options.onProgress(step));
      const rows = Object.fromEntries(imports.map((each) => [each.channel, each.rows]));
      return { network, rows: rows as MigrationReport['rows'], originals, upgraded };
    } finally {
      release();
    }
  });
}

async function move(
  options: MigrateOptions,
  source: LedgerFile,
  imports: ChannelImport[],
  { mspId, names }: Connected,
): Promise<Originals> {
  // First, since it is the likelier to fail, and the old market is then still as it was.
  options.onProgress('Copying and checking the files');
  const originals = await moveFiles(options, source);

  // Before the mark, so that a later run can tell this network from another.
  await imports[0]?.begin();
  // From here on, serving the old folder could spend the same coins on two ledgers.
  await markAsMoved(options.dataDir);
  for (const each of imports) {
    await each.copy(() => options.onProgress(`Imported ${each.rows} rows of ${each.channel}`));
  }
  options.onProgress('Comparing the two ledgers');
  for (const each of imports) await each.compare();
  for (const each of imports) await each.open({ names, submitters: options.submitters ?? [mspId] });
  return originals;
}

function moveFiles(options: MigrateOptions, source: LedgerFile): Promise<Originals> {
  const { toStore, storeKeyFile: keyFile, acceptLostOriginals } = options;
  const copyTo = async (from: Stores, to: Stores, spool: string): Promise<Originals> => {
    const copy = new StoreCopy(from, to, spool);
    if (!options.reusesStore && (await copy.findsStrangers())) {
      throw new SetupError(
        `The store ${to.labels.join(' and ')} holds files that this market's store does not. Name another with --to-store. If no other market uses it any more, add --reuse-store.`,
      );
    }
    const isKept = (sha256: string): Promise<boolean> => copy.mend(sha256);
    await copy.blobs();
    await copy.records();
    await copy.compareRecords();
    return checkOriginals(source, isKept, acceptLostOriginals);
  };
  return withStores(existingStoresOf(options), (from) =>
    toStore === undefined
      ? checkOriginals(source, (sha256) => readBlob(from, sha256), acceptLostOriginals)
      : withStores({ primary: toStore, keyFile }, (to) =>
          withScratch(options.dataDir, 'migrate', (spool) => copyTo(from, to, spool)),
        ),
  );
}
