import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { sealedEntries } from '../../chaincode/photos/tables';
import { LIMITS } from '../../protocol/limits';
import { SetupError } from '../../protocol/setup-error';
import type { Services } from '../services';
import { putJson } from '../store/json-records';

/** The oldest, since a stray store has the newest once something is published through it. */
const SAMPLED_ENTRIES = 20;
const LOOK_AGAIN_MS = 5000;

type Parts = Pick<Services, 'network' | 'reader' | 'store' | 'background'>;
type Verdict = 'right' | 'wrong' | 'unknown';

const adoption = (network: string): string => `adopted/${network}`;

/**
 * Keeps a gateway off a store that is not its market's, where it would sell photos that no other
 * can deliver. If that cannot be told yet, it is told later, in the log.
 * @throws SetupError if the store is another, unless `isAdopted`.
 */
export async function requireRightStore(
  parts: Parts,
  isAdopted: boolean,
  log: Logger,
): Promise<void> {
  const { network, store, background } = parts;
  const look = (): Promise<Verdict> => judge(parts).catch(() => 'unknown');
  const complaint =
    `None of this market's first originals is in ${store.labels.join(' or ')}. Give this gateway ` +
    'the same --store as the others. If they are lost for good, start once with ' +
    '--lost-originals accept.';

  let verdict = await look();
  if (verdict !== 'right' && isAdopted) return putJson(store, adoption(network), {});
  if (verdict === 'wrong') throw new SetupError(complaint);
  background.once("looking for the market's originals", async () => {
    while (verdict === 'unknown') {
      await sleep(LOOK_AGAIN_MS, undefined, { signal: background.signal });
      verdict = await look();
    }
    if (verdict !== 'wrong') return;
    store.doubt();
    log.error(complaint);
  });
}

/** The first originals or, in a market that has only sealed feeds, their first headers. */
async function firstFiles(reader: Parts['reader']): Promise<string[]> {
  const query = { topics: [], after: 0, limit: SAMPLED_ENTRIES };
  const { items } = await reader.query('photos', 'Feed', query);
  if (items.length > 0) return items.map(({ asset }) => asset.sha256);

  const feeds = await reader.query('photos', 'SealedFeeds', { limit: LIMITS.pageItems });
  const oldest = feeds.items
    .filter(({ sequence }) => sequence > 0)
    .sort((a, b) => Date.parse(a.openedAt) - Date.parse(b.openedAt))
    .slice(0, SAMPLED_ENTRIES);
  const entries = await Promise.all(oldest.map(({ id }) => reader.get(sealedEntries.at(id, 1))));
  return entries.flatMap((entry) => entry?.header.sha256 ?? []);
}

async function judge({ network, reader, store }: Parts): Promise<Verdict> {
  const missed = store.watchOutages();
  const sample = await firstFiles(reader);
  if (sample.length === 0) return 'unknown';
  for (const sha256 of sample) if (await store.hasBlob(sha256)) return 'right';
  if (await store.getRecord(adoption(network))) return 'right';
  // A store that is down may have what the other lacks.
  return missed().length > 0 ? 'unknown' : 'wrong';
}
