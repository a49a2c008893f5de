/** Keeps a publisher's shelf and the market's copy of her feed the same. */
import { ConfidentialError } from '../../confidential/errors';
import { appendedOf, type Header } from '../../confidential/sealed/header';
import { RefusalError } from '../../protocol/refusals';
import { CharterTerms, type SealedFeed } from '../../protocol/sealed';
import type { Connection } from '../connection';
import { upload } from '../upload';
import { unlessNotFound } from './keyring';
import { feedPath, marketSource } from './market-source';
import type { Shelf } from './shelf';
import { fetchHeader } from './source';

export function announceFeed(
  connection: Connection,
  { charter }: Pick<Shelf, 'charter'>,
): Promise<SealedFeed> {
  return connection.write('sealed.open', CharterTerms.strip().parse(charter), {});
}

/** Fetches what other devices wrote, and sends what only this one has. The market is then at `sequence`. */
export async function synchronise(
  connection: Connection,
  shelf: Shelf,
): Promise<{ sent: number; sequence: number }> {
  const feed = await marketFeed(connection, shelf);
  await fetchNewer(connection, shelf, feed);
  if (feed.sequence > 0 && (await shelf.header(feed.sequence))?.ref.sha256 !== feed.head) {
    throw forked(shelf);
  }
  const sent = await sendAfter(connection, shelf, feed.sequence);
  return { sent, sequence: feed.sequence + sent };
}

export async function sendAfter(
  connection: Connection,
  shelf: Shelf,
  after: number,
): Promise<number> {
  let sent = 0;
  for (let header; (header = await shelf.header(after + sent + 1)); sent++) {
    const { sequence, body, ref } = header;
    const asFile = { kind: 'file' } as const;
    await Promise.all([
      upload(connection, shelf.headerPath(sequence), 'header', asFile, ref.sha256),
      body && upload(connection, shelf.bodies.pathOf(body), 'body', asFile, body.sha256),
    ]);
    await connection.write('sealed.append', appendedOf(header), {}).catch((error: unknown) => {
      throw error instanceof RefusalError && error.code === 'feed_forked' ? forked(shelf) : error;
    });
  }
  return sent;
}

/** Takes off the shelf the entries that the market does not have, and gives them, oldest first. */
export async function discardUnsent(connection: Connection, shelf: Shelf): Promise<Header[]> {
  const feed = await marketFeed(connection, shelf);
  const market = marketSource(connection, shelf.id);
  const unsent: Header[] = [];
  for (const sequence of (await shelf.sequences()).reverse()) {
    const own = await shelf.header(sequence);
    const theirs = sequence <= feed.sequence && (await fetchHeader(market, shelf, sequence));
    if (theirs && theirs.ref.sha256 === own?.ref.sha256) break;
    if (own) unsent.push(own);
  }
  for (const header of unsent) await shelf.discard(header);
  return unsent.reverse();
}

/** A market that was restored from a backup may have lost the whole feed. */
async function marketFeed(connection: Connection, shelf: Shelf): Promise<SealedFeed> {
  const known = await unlessNotFound(connection.get<SealedFeed>(feedPath(shelf.id)));
  return known ?? announceFeed(connection, shelf);
}

async function fetchNewer(connection: Connection, shelf: Shelf, feed: SealedFeed): Promise<void> {
  let held = feed.sequence;
  while (held > 0 && !shelf.has(held)) held -= 1;
  if (held === feed.sequence) return;
  const market = marketSource(connection, shelf.id);
  let previous = (await shelf.header(held))?.ref.sha256 ?? null;
  for (let sequence = held + 1; sequence <= feed.sequence; sequence++) {
    const header = await fetchHeader(market, shelf, sequence);
    if (header.previous !== previous) throw forked(shelf);
    previous = header.ref.sha256;
    const isKept =
      (await shelf.put(header)) || (await shelf.header(sequence))?.ref.sha256 === previous;
    if (!isKept) throw forked(shelf);
  }
}

function forked({ title, charter }: Shelf): ConfidentialError {
  return new ConfidentialError(
    'forked',
    `Another device has written to ${title} while this one had entries that it had not sent. To drop this one's, and see what must be done again, run: hyperpubsub sealed send ${charter.name} --discard-unsent`,
  );
}
