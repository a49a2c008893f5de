import { BLOBS, itemAt, type Item, RECORDS } from './names';
import type { Replica } from './replica';

const KEYS_PER_PAGE = 500;
const COPIES_AT_ONCE = 8;

/** Repairs an item. True if it is done, or if trying again cannot help. */
export type Settle = (item: Item) => Promise<boolean>;

/** Marks this store as up to date when the other one is empty, as in a new market. */
export async function skipEmptyRefill(target: Replica, source: Replica): Promise<void> {
  const notes = await target.unfilledNotes();
  for (const folder of [BLOBS, RECORDS]) {
    if ((await source.use((backend) => backend.list(folder, '', 1))).length > 0) return;
  }
  await target.markFilled(notes);
}

/**
 * Copies everything from the other store into one that was found empty. True if all was copied.
 * What the target has already is skipped, so gateways share the work and a restart loses little.
 */
export async function refill(
  target: Replica,
  source: Replica,
  settle: Settle,
  signal: AbortSignal,
): Promise<boolean> {
  // Listed first, so that the note of a store which is emptied again meanwhile stays.
  const notes = await target.unfilledNotes();
  if (notes.length === 0) return true;

  const copy = async (key: string): Promise<boolean> => {
    const item = itemAt(key);
    return !item || (await target.use((backend) => backend.has(key))) || settle(item);
  };
  let isFilled = true;
  for await (const keys of batchesOf(source)) {
    const copied = await Promise.all(keys.map((key) => copy(key).catch(() => false)));
    if (signal.aborted || !source.isUp || !target.isUp) return false;
    isFilled &&= copied.every(Boolean);
    // A store that takes none of a whole batch is full, and would take none of the rest.
    if (keys.length === COPIES_AT_ONCE && !copied.includes(true)) return false;
  }
  if (isFilled) await target.markFilled(notes);
  return isFilled;
}

async function* batchesOf(source: Replica): AsyncGenerator<string[]> {
  for (const folder of [BLOBS, RECORDS]) {
    let after: string | undefined = '';
    while (after !== undefined) {
      const from: string = after;
      const keys = await source.use((backend) => backend.list(folder, from, KEYS_PER_PAGE));
      after = keys.at(-1);
      while (keys.length > 0) yield keys.splice(0, COPIES_AT_ONCE);
    }
  }
}
