import { z } from 'zod';
import { ConfidentialError } from '../../confidential/errors';
import { openFromMember, ToPublisher } from '../../confidential/sealed/letters';
import { type Received, stillWaiting } from '../../confidential/sealed/requests';
import { sha256Hex } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import { AccountName, Count, Instant, Sha256 } from '../../protocol/scalars';
import { type InboxLetter, SealingKeys } from '../../protocol/sealed';
import type { Connection } from '../connection';
import { readRecord, replaceRecord } from '../records';
import type { Journal } from './journal';
import { feedPath } from './market-source';

const Opened = z.object({
  cursor: Count,
  /** Of the letter at the cursor. A market that was restored gives its numbers out again. */
  hash: Sha256.nullable(),
  letters: z.array(
    z.object({ from: AccountName, keys: SealingKeys, at: Instant, letter: ToPublisher }),
  ),
});
type Opened = z.infer<typeof Opened>;

const nothingOpened = (): Opened => ({ cursor: 0, hash: null, letters: [] });

/** The letters that may still need an answer. Without a connection, those that were fetched before. */
export async function readInbox(
  journal: Journal,
  connection: Connection | undefined,
  warn: (message: string) => void,
): Promise<Received[]> {
  const path = journal.cache.path('inbox.json');
  const saved = (await readRecord(path, Opened)) ?? nothingOpened();
  if (!connection) return saved.letters;

  const fetched = await readOn(journal, connection, saved, warn);
  if (fetched.hash === saved.hash && fetched.cursor === saved.cursor) return saved.letters;
  const letters = stillWaiting(await journal.roster(), fetched.letters);
  await replaceRecord(path, { ...fetched, letters });
  return letters;
}

async function readOn(
  journal: Journal,
  connection: Connection,
  saved: Opened,
  warn: (message: string) => void,
): Promise<Opened> {
  const opened = { ...saved, letters: [...saved.letters] };
  const query = { after: Math.max(0, saved.cursor - 1), limit: LIMITS.pageItems };
  let isSameInbox = saved.cursor === 0;
  for await (const next of connection.list<InboxLetter>(
    `${feedPath(journal.cache.id)}/inbox`,
    query,
  )) {
    const hash = sha256Hex(next.sealed);
    if (next.number === saved.cursor) isSameInbox = hash === saved.hash;
    if (!isSameInbox) break;
    if (next.number <= saved.cursor) continue;
    Object.assign(opened, { cursor: next.number, hash });
    try {
      const letter = await openFromMember(journal.identity, journal.cache.charter, next);
      opened.letters.push({ from: next.from, at: next.at, ...letter });
    } catch (error) {
      if (!(error instanceof ConfidentialError)) throw error;
      warn(error.message);
    }
  }
  if (isSameInbox) return opened;
  return readOn(journal, connection, { ...nothingOpened(), letters: saved.letters }, warn);
}
