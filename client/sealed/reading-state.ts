import { z } from 'zod';
import { Answer, EditNews } from '../../confidential/sealed/letters';
import { Place, START } from '../../confidential/sealed/reading';
import { Count, ShortId } from '../../protocol/scalars';
import { readRecord, replaceRecord } from '../records';
import type { LocalCache } from './local-cache';

const FILE = 'reading.json';

const ReadingState = z.object({
  place: Place,
  /** How far a broker says that it has scanned. This only saves it work, and proves nothing. */
  scanned: Count,
  answer: Answer.extend({ sequence: Count }).nullable(),
  /** By asset. */
  edits: z.record(ShortId, EditNews.extend({ sequence: Count })),
});
export type ReadingState = z.infer<typeof ReadingState>;

export const UNREAD: ReadingState = { place: START, scanned: 0, answer: null, edits: {} };

export async function readState(cache: LocalCache): Promise<ReadingState> {
  return (await readRecord(cache.path(FILE), ReadingState)) ?? UNREAD;
}

export function saveState(cache: LocalCache, state: ReadingState): Promise<void> {
  return replaceRecord(cache.path(FILE), state);
}

/** `undefined` if the state has this, or something later, from another source. */
export function withNews(
  state: ReadingState,
  news: Answer | EditNews,
  sequence: number,
): ReadingState | undefined {
  const known = news.type === 'answer' ? state.answer : state.edits[news.asset];
  if (known && known.sequence >= sequence) return undefined;
  return news.type === 'answer'
    ? { ...state, answer: { ...news, sequence } }
    : { ...state, edits: { ...state.edits, [news.asset]: { ...news, sequence } } };
}
