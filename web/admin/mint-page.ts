import type { ListedMint, Page } from '../../protocol/http/replies';
import type { Status } from '../../protocol/http/status';
import { get } from '../api/read';
import { Refusal } from '../api/refusal';

export const MINTS_PER_PAGE = 25;

export interface MintPage {
  /** Newest first. */
  mints: ListedMint[];
  /** The numbers that it spans, and the market's latest. Absent from a look-up. */
  span?: { first: number; last: number; latest: number };
}

type Listed = Page<ListedMint, number>;

export async function mintWith(reference: string): Promise<MintPage> {
  return { mints: (await get<Listed>('/v1/mints', { reference })).items };
}

/** The API lists oldest first, but mints are numbered with no gap, so any page is one call away. */
export async function mintsThrough(through: number): Promise<MintPage> {
  const { mints: latest } = await get<Status>('/v1/status');
  if (latest === null) throw new Refusal('unavailable', 'The ledger of mints is not answering.');
  const last = Math.min(through, latest);
  if (last === 0) return { mints: [] };
  const after = Math.max(0, last - MINTS_PER_PAGE);
  const { items } = await get<Listed>('/v1/mints', { after, limit: last - after });
  return { mints: items.toReversed(), span: { first: after + 1, last, latest } };
}
