/** Keeps a publisher's cache and the market's copy of her feed the same. */
import { ConfidentialError } from '../../confidential/errors';
import { type Published } from '../../confidential/sealed/changes';
import { appendedOf, type Header } from '../../confidential/sealed/header';
import { RefusalError } from '../../protocol/refusals';
import { commitmentTo } from '../../protocol/scoop';
import { CharterTerms, type SealedFeed } from '../../protocol/sealed';
import { keyFromSeed } from '../../protocol/signing';
import type { Connection } from '../connection';
import { unlessNotFound } from '../problems';
import { upload } from '../upload';
import { type Journal } from './journal';
import { feedPath, marketSource } from './market-source';
import type { LocalCache } from './local-cache';
import { fetchHeader } from './source';

export function announceFeed(
  connection: Connection,
  { charter }: Pick<LocalCache, 'charter'>,
): Promise<SealedFeed> {
  return connection.write('sealed.open', CharterTerms.strip().parse(charter), {});
}

/** Fetches what other devices wrote, and sends what only this one has. The market is then at `sequence`. */
export async function synchronise(
  connection: Connection,
  journal: Journal,
): Promise<{ sent: number; sequence: number }> {
  const { cache } = journal;
  const feed = await marketFeed(connection, cache);
  await fetchNewer(connection, cache, feed);
  if (feed.sequence > 0 && (await cache.header(feed.sequence))?.ref.sha256 !== feed.head) {
    throw forked(cache);
  }
  const sent = await sendAfter(connection, journal, feed.sequence);
  return { sent, sequence: feed.sequence + sent };
}

export async function sendAfter(
  connection: Connection,
  journal: Journal,
  after: number,
): Promise<number> {
  const { cache } = journal;
  let sent = 0;
  for (let header; (header = await cache.header(after + sent + 1)); sent++) {
    const { sequence, body, ref } = header;
    const asFile = { kind: 'file' } as const;
    await Promise.all([
      upload(connection, cache.headerPath(sequence), 'header', asFile, ref.sha256),
      body && upload(connection, cache.bodies.pathOf(body), 'body', asFile, body.sha256),
    ]);
    const published = body ? await journal.publishedAt(sequence) : undefined;
    // First, so that no member is offered what cannot be bought yet.
    if (published) await offerScoop(connection, cache, published);
    const commitment = published?.sealedPicture && commitmentTo(published.sealedPicture);
    await connection
      .write('sealed.append', { ...appendedOf(header), commitment }, {})
      .catch((error: unknown) => {
        throw error instanceof RefusalError && error.code === 'feed_forked' ? forked(cache) : error;
      });
  }
  return sent;
}

async function offerScoop(
  connection: Connection,
  { originals }: LocalCache,
  { asset: { scoop, prices }, forSale }: Published,
): Promise<void> {
  // After a restore, another of her devices may resend an entry whose original only the first has.
  if (!scoop || !forSale || !originals.has(forSale)) return;
  await upload(connection, originals.pathOf(forSale), 'scoop', { kind: 'file' }, forSale.sha256);
  const orderKey = keyFromSeed(Buffer.from(scoop.orderSeed, 'hex')).publicKey;
  await connection.write('scoop.offer', { ...forSale, prices, orderKey }, {});
}

/** Takes out of the cache the entries that the market does not have, and gives them, oldest first. */
export async function discardUnsent(connection: Connection, cache: LocalCache): Promise<Header[]> {
  const feed = await marketFeed(connection, cache);
  const market = marketSource(connection, cache.id);
  const unsent: Header[] = [];
  for (const sequence of (await cache.sequences()).reverse()) {
    const own = await cache.header(sequence);
    const theirs = sequence <= feed.sequence && (await fetchHeader(market, cache, sequence));
    if (theirs && theirs.ref.sha256 === own?.ref.sha256) break;
    if (own) unsent.push(own);
  }
  for (const header of unsent) await cache.discard(header);
  return unsent.reverse();
}

/** A market that was restored from a backup may have lost the whole feed. */
async function marketFeed(connection: Connection, cache: LocalCache): Promise<SealedFeed> {
  const known = await unlessNotFound(connection.get<SealedFeed>(feedPath(cache.id)));
  return known ?? announceFeed(connection, cache);
}

async function fetchNewer(
  connection: Connection,
  cache: LocalCache,
  feed: SealedFeed,
): Promise<void> {
  let held = feed.sequence;
  while (held > 0 && !cache.has(held)) held -= 1;
  if (held === feed.sequence) return;
  const market = marketSource(connection, cache.id);
  let previous = (await cache.header(held))?.ref.sha256 ?? null;
  for (let sequence = held + 1; sequence <= feed.sequence; sequence++) {
    const header = await fetchHeader(market, cache, sequence);
    if (header.previous !== previous) throw forked(cache);
    previous = header.ref.sha256;
    const isKept =
      (await cache.put(header)) || (await cache.header(sequence))?.ref.sha256 === previous;
    if (!isKept) throw forked(cache);
  }
}

function forked({ title, charter }: LocalCache): ConfidentialError {
  return new ConfidentialError(
    'forked',
    `Another device has written to ${title} while this one had entries that it had not sent. To drop this one's, and see what must be done again, run: hyperpubsub sealed send ${charter.name} --discard-unsent`,
  );
}
