import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { accounts } from '../../chaincode/clients/tables';
import { feedHead, sealedEntries } from '../../chaincode/photos/tables';
import type { Ledger } from '../../network/ledger';
import { MarketReader, networkIdOf } from '../../network/market';
import { LIMITS } from '../../protocol/limits';
import { SetupError } from '../../protocol/setup-error';
import { writePrivateFile } from '../../support/durable-file';
import { unlessMissing } from '../../support/errors';
import { hasLoginKey } from '../accounts/login-keys';
import { profiles } from '../accounts/profiles';
import type { Services } from '../services';
import { NotAStoreError, openStores, type StoreOptions, type Stores } from '../../store';
import { putJson } from '../../store/json-records';

/** The oldest are checked, since a wrong store has the newest once somebody publishes through it. */
const SAMPLED_ENTRIES = 20;
const LOOK_AGAIN_MS = 5000;

/** In a data folder: the market for which its gateway has opened a store. */
const SERVED_FILE = 'market.id';

type Parts = Pick<Services, 'network' | 'reader' | 'store' | 'background'>;
type Verdict = 'right' | 'first' | 'wrong' | 'unknown';

const adoption = (network: string): string => `adopted/${network}`;

/** Creates a folder or a bucket only for a new market, or if `acceptsLostOriginals`. */
export async function openMarketStores(
  ledger: Ledger,
  dataDir: string,
  acceptsLostOriginals: boolean,
  options: StoreOptions,
): Promise<Stores> {
  const [file, network] = [join(dataDir, SERVED_FILE), await networkIdOf(ledger)];
  const hasServed = (await unlessMissing(readFile(file, 'utf8'))) === network;
  const mayCreate =
    acceptsLostOriginals || (!hasServed && (await isUnused(new MarketReader(ledger))));
  try {
    const stores = await openStores({ ...options, existing: mayCreate ? undefined : 'one' });
    // The ledger soon shows the same, so a start need not fail for want of this.
    if (!hasServed) await writePrivateFile(file, network).catch(() => undefined);
    return stores;
  } catch (error) {
    if (!(error instanceof NotAStoreError)) throw error;
    throw new SetupError(
      `This market has a store already, and it is not in ${error.labels.join(' or ')}. Check ` +
        '--store. If the store is lost for good, or holds nothing that you need, start once with ' +
        '--lost-originals accept.',
    );
  }
}

/** Whether a market has only its first admin, and no publication. */
async function isUnused(reader: MarketReader): Promise<boolean> {
  await Promise.all([reader.catchUp('clients'), reader.catchUp('photos')]);
  const { items } = await reader.query('clients', 'Accounts', { limit: 2 });
  return items.length < 2 && !(await reader.get(feedHead.at()));
}

/**
 * Keeps a gateway off a store that is not its market's, where it would sell photos that no other
 * can deliver. If that cannot be told yet, it is told later, in the log.
 * @throws SetupError if the store is another, unless `acceptsLostOriginals`.
 */
export async function requireRightStore(
  parts: Parts,
  acceptsLostOriginals: boolean,
  log: Logger,
): Promise<void> {
  const { network, store, background } = parts;
  const look = (): Promise<Verdict> => judge(parts).catch(() => 'unknown');
  const complaint =
    `None of this market's first originals is in ${store.labels.join(' or ')}. Give this gateway ` +
    'the same --store as the others. If they are lost for good, start once with ' +
    '--lost-originals accept.';

  let verdict = await look();
  if (verdict !== 'right' && acceptsLostOriginals) return putJson(store, adoption(network), {});
  if (verdict === 'wrong') throw new SetupError(complaint);
  if (verdict === 'first') {
    log.warn(
      `The market began in ${store.labels.join(' or ')}, but its first originals are not there. If ` +
        'a gateway once ran on another store, name that as --backup-store and run "admin store check".',
    );
  }
  background.once("looking for the market's originals", async () => {
    while (verdict === 'unknown') {
      await sleep(LOOK_AGAIN_MS, undefined, { signal: background.signal });
      verdict = await look();
    }
    if (verdict !== 'wrong') return;
    store.markForeign();
    log.error(complaint);
  });
}

/** The first originals or, in a market that has only sealed feeds, their first headers. */
async function firstFiles(reader: Parts['reader']): Promise<string[]> {
  const query = { topics: [], unlisted: true, after: 0, limit: SAMPLED_ENTRIES };
  const { items } = await reader.query('photos', 'Feed', query);
  const kept = items.filter(({ asset }) => !asset.redacted);
  if (kept.length > 0) return kept.map(({ asset }) => asset.sha256);

  const feeds = await reader.query('photos', 'SealedFeeds', { limit: LIMITS.pageItems });
  const oldest = feeds.items
    .filter(({ sequence }) => sequence > 0)
    .sort((a, b) => Date.parse(a.openedAt) - Date.parse(b.openedAt))
    .slice(0, SAMPLED_ENTRIES);
  const entries = await Promise.all(oldest.map(({ id }) => reader.get(sealedEntries.at(id, 1))));
  return entries.flatMap((entry) => entry?.header.sha256 ?? []);
}

/**
 * Whether the store has the password or profile of the oldest account that has one. Its name is
 * random and on the ledger, so it shows where the market began, even if a stray store took over.
 */
async function hasFirstAccount(reader: MarketReader, store: Stores): Promise<boolean> {
  const { items } = await reader.query('clients', 'Accounts', { limit: LIMITS.pageItems });
  const oldestFirst = items.sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const records = await reader.read(oldestFirst.map(({ name }) => accounts.at(name)));
  const first = records.find((account) => account?.loginKey ?? account?.profileHash);
  if (!first) return false;
  if (first.loginKey !== null && (await hasLoginKey(store, first.name, first.loginKey)))
    return true;
  return (await profiles.get(store, first.name, first.profileHash)) !== null;
}

async function judge({ network, reader, store }: Parts): Promise<Verdict> {
  const missed = store.watchOutages();
  const sample = await firstFiles(reader);
  if (sample.length === 0) return 'unknown';
  for (const sha256 of sample) if (await store.hasBlob(sha256)) return 'right';
  if (await store.getRecord(adoption(network))) return 'right';
  if (await hasFirstAccount(reader, store)) return 'first';
  // A store that is down may have what the other lacks.
  return missed().length > 0 ? 'unknown' : 'wrong';
}
