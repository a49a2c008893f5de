import { join, resolve } from 'node:path';
import { STATE_FORMAT } from '../../chaincode/runtime/tables';
import { copyAdminToken } from '../../operator/transfer/folders';
import type { Originals } from '../../operator/transfer/originals';
import type { MarketPlace } from '../../operator/transfer/stores';
import { plural } from '../../protocol/text';
import { type ConnectionFlags, marketAddress } from '../network/connection';
import { type InitFlags, initOptions, submittersArgument } from '../network/options';
import { refuseEmpty } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { type Line, printResult, progressReporter } from '../terminal/output';
import { shellWord } from '../terminal/safe-text';

interface StorageFlags extends GlobalOptions {
  data: string;
  store?: string;
  backupStore?: string;
  storeKey?: string;
  lostOriginals: 'refuse' | 'accept';
}

interface MigrateFlags extends StorageFlags, ConnectionFlags {
  network?: string;
  toStore?: string;
  reuseStore?: boolean;
  submitters?: string;
}

function storageOptions(flags: StorageFlags): MarketPlace & { acceptLostOriginals: boolean } {
  refuseEmpty(flags);
  const { data: dataDir, store, backupStore, storeKey: storeKeyFile } = flags;
  const acceptLostOriginals = flags.lostOriginals === 'accept';
  return { dataDir, store, backupStore, storeKeyFile, acceptLostOriginals };
}

const keyFlag = ({ storeKey }: StorageFlags): string =>
  storeKey === undefined ? '' : ` --store-key ${shellWord(storeKey)}`;

const backupFlag = ({ backupStore }: StorageFlags): string =>
  backupStore === undefined ? '' : ' --backup-store …';

function originalsLine({ checked, lost }: Originals): Line {
  return lost === 0
    ? `It has ${plural(checked, 'original')}.`
    : { text: `${lost} of its ${plural(checked, 'original')} are LOST.`, style: 'alarm' };
}

export async function backup(
  flags: StorageFlags & { readBack: 'on' | 'off' },
  to: string,
): Promise<void> {
  const { backUp } = await import('../../operator/backup/backup.js');
  const report = await backUp({ ...storageOptions(flags), to, readsBack: flags.readBack === 'on' });
  printResult(
    flags,
    report,
    { text: `${resolve(to)} holds the market as of ${report.takenAt}.`, style: 'good' },
    originalsLine(report.originals),
    `Copied now: ${plural(report.copied, 'file')}. Guard it as you guard the data folder.`,
  );
}

export async function restore(
  flags: StorageFlags & { reuseStore?: boolean },
  from: string,
): Promise<void> {
  const restoring = await import('../../operator/backup/restore.js');
  const report = await restoring.restore({
    ...storageOptions(flags),
    from,
    reusesStore: flags.reuseStore === true,
  });
  printResult(
    flags,
    report,
    { text: `${resolve(flags.data)} holds the market as of ${report.takenAt}.`, style: 'good' },
    originalsLine(report.originals),
    'All that happened since is undone: purchases, mints, payouts, kills and revoked keys too.',
    `The feed goes on after ${report.cursor}, so that readers miss nothing new.`,
    `Serve it with: hyperpubsub serve --data ${shellWord(flags.data)}${flags.store ? ' --store …' : ''}${backupFlag(flags)}${keyFlag(flags)}`,
  );
}

export async function migrate(flags: MigrateFlags): Promise<void> {
  const place = storageOptions(flags);
  const { network, store } = flags;
  const address = marketAddress(flags, network, '--network');
  if (!address) throw new UsageError('Name the target with --network or --connection-profile.');
  const inNetwork = network === undefined ? undefined : join(network, 'store');
  const toStore = flags.toStore ?? (store === undefined ? inNetwork : undefined);
  if ((toStore ?? store) === undefined) {
    throw new UsageError(
      '--connection-profile needs --to-store: the store that all gateways will share.',
    );
  }
  const onProgress = progressReporter(flags);
  const options = {
    ...place,
    toStore,
    reusesStore: flags.reuseStore === true,
    submitters: submittersArgument(flags.submitters),
    onProgress,
  };

  const { asOperator } = await import('../../network/fabric/market-address.js');
  const migration = await import('../../operator/migrate/migrate.js');
  const failure = 'The migration did not finish, and is safe to run again';
  const report = await asOperator(address, failure, (target) => migration.migrate(options, target));
  if (network !== undefined) await copyAdminToken(flags.data, network);

  const rows = Object.values(report.rows).reduce((sum, count) => sum + count);
  const where =
    network === undefined ? '--connection-profile …' : `--network ${shellWord(network)}`;
  const stored = (toStore ?? store) === inNetwork ? '' : ' --store …';
  printResult(
    flags,
    report,
    ...(report.originals
      ? [
          {
            text: `The market ${report.network} is open on Fabric. Its ${plural(rows, 'row')} arrived unchanged.`,
            style: 'good',
          } as const,
          originalsLine(report.originals),
        ]
      : [
          `The market ${report.network} had already moved${report.upgraded ? '' : ', and nothing was changed'}.`,
        ]),
    ...(report.upgraded ? [`It has been upgraded to format ${STATE_FORMAT}.`] : []),
    `Serve it with: hyperpubsub serve ${where}${stored}${backupFlag(flags)}${keyFlag(flags)} --data NEW-FOLDER`,
    `Keep ${resolve(flags.data)}, which holds the blocks from before the move.`,
  );
}

export async function restored(flags: InitFlags & GlobalOptions): Promise<void> {
  const { asOperator } = await import('../../network/fabric/market-address.js');
  const { skipLostCursors } = await import('../../network/market/skip-lost-cursors.js');
  const cursor = await asOperator(
    initOptions(flags),
    'Nothing is sure to have been skipped',
    ({ ledger }) => skipLostCursors(ledger),
  );
  printResult(
    flags,
    { cursor },
    { text: `The feed goes on after ${cursor}. Start the gateways.`, style: 'good' },
  );
}
