import { join } from 'node:path';
import { pino } from 'pino';
import { SetupError } from '../../protocol/setup-error';
import { openStores, type StoreOptions, type Stores } from '../../store';

export type StorePlaces = Pick<StoreOptions, 'primary' | 'backup' | 'keyFile' | 'existing'>;

/** A gateway's folder and stores, as `serve` is given them. */
export interface MarketPlace {
  dataDir: string;
  store?: string | undefined;
  backupStore?: string | undefined;
  storeKeyFile?: string | undefined;
}

export function storesOf({ dataDir, store, backupStore, storeKeyFile }: MarketPlace): StorePlaces {
  return { primary: store ?? join(dataDir, 'store'), backup: backupStore, keyFile: storeKeyFile };
}

/** Creating a store would hide that `--store` was forgotten or mistyped. */
export function existingStoresOf(place: MarketPlace): StorePlaces {
  return { ...storesOf(place), existing: 'all' };
}

/** @throws SetupError if a store is down at any time, since what it alone holds would be missed. */
export async function withStores<T>(
  places: StorePlaces,
  work: (stores: Stores) => Promise<T>,
): Promise<T> {
  const stores = await openStores({ ...places, log: pino({ enabled: false }) });
  try {
    const missed = stores.watchOutages();
    const result = missed().length === 0 ? await work(stores) : undefined;
    if (missed().length === 0) return result as T;
    throw new SetupError(
      `The ${missed().join(' and ')} store of ${stores.labels.join(' and ')} is down. Run this again when it is back.`,
    );
  } finally {
    await stores.close();
  }
}
