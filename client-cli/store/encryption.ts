import { resolve } from 'node:path';
import { existingStoresOf, withStores } from '../../operator/transfer/stores';
import { plural } from '../../protocol/text';
import { createKeyFile } from '../../store/store-key';
import { refuseEmpty } from '../shared/arguments';
import { EXIT } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { type Line, printResult } from '../terminal/output';
import { shellWord } from '../terminal/safe-text';

interface EncryptFlags extends GlobalOptions {
  data: string;
  network?: string;
  store?: string;
  backupStore?: string;
  storeKey: string;
}

export async function key(options: GlobalOptions, file: string): Promise<void> {
  await createKeyFile(file);
  printResult(
    options,
    { file: resolve(file) },
    { text: `${resolve(file)} holds a new store key.`, style: 'good' },
    `Give it to every gateway: hyperpubsub serve --store-key ${shellWord(file)}`,
    'Keep a copy away from the store and its backups. Without the key, the files are lost.',
  );
}

export async function encrypt(flags: EncryptFlags): Promise<void> {
  refuseEmpty(flags);
  const { data, network, store, backupStore, storeKey: storeKeyFile } = flags;
  const places = existingStoresOf({ dataDir: network ?? data, store, backupStore, storeKeyFile });
  const report = await withStores(places, (stores) => stores.encryptAll());
  const isWhole = report.damaged.length === 0;
  printResult(
    flags,
    { ok: isWhole, ...report },
    ...report.damaged.map(({ kind, name, store: role }): Line => ({
      text: `NOT encrypted: ${kind} ${name} is damaged in the ${role} store.`,
      style: 'alarm',
    })),
    `Encrypted now: ${plural(report.encrypted, 'object')}.`,
    isWhole
      ? { text: 'Nothing plain is left.', style: 'good' }
      : 'Repair those with `admin store check`, or delete them, and run this again.',
  );
  if (!isWhole) process.exitCode = EXIT.refused;
}
