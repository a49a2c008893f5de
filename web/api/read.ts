import type { Asset } from '../../protocol/asset';
import type { Page } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { refusalFrom, unreachable } from './refusal';

export type Query = Record<string, string | number | readonly string[] | null | undefined>;

/** Longer than the gateway tries a write for. */
const PATIENCE_MS = 45_000;

/** Leaves out what is empty. */
export function withQuery(path: string, query: Query = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const one of [value ?? []].flat()) if (one !== '') parameters.append(name, String(one));
  }
  return parameters.size > 0 ? `${path}?${parameters.toString()}` : path;
}

export interface Answer<T> {
  body: T;
  /** False if the thing was there already, as a licence is that a colleague has just bought. */
  isNew: boolean;
}

/** One attempt. The login cookie goes with it. @throws Refusal */
export async function attempt<T>(url: string, init: RequestInit = {}): Promise<Answer<T>> {
  let reply: Response;
  let body: unknown;
  try {
    reply = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS), ...init });
    body = await reply.json();
  } catch {
    throw unreachable();
  }
  if (reply.ok) return { body: body as T, isNew: reply.status === 201 };
  throw refusalFrom(body);
}

export async function exchange<T>(url: string, init?: RequestInit): Promise<T> {
  return (await attempt<T>(url, init)).body;
}

export function get<T>(path: string, query?: Query): Promise<T> {
  return exchange(withQuery(path, query));
}

/** Every page of a list. For a list that can be long, use `useParts`. */
export async function getAll<T>(path: string, query: Query = {}): Promise<T[]> {
  const items: T[] = [];
  for (let after: string | number | undefined; ;) {
    const next = { ...query, after, limit: LIMITS.pageItems };
    const page = await get<Page<T, string | number>>(path, next);
    items.push(...page.items);
    if (!page.more) return items;
    after = page.cursor;
  }
}

export function hasPreview(asset: Asset): boolean {
  return (
    !['killed', 'held'].includes(asset.status) && (asset.kind === 'photo' || asset.cover !== null)
  );
}

export function previewUrl({ id, version }: Asset, size: 'preview' | 'thumbnail'): string {
  return withQuery(`/v1/assets/${id}/preview`, { version, size });
}

export function downloadUrl(id: string, version?: number): string {
  return withQuery(`/v1/assets/${id}/download`, { version });
}

export const accountPath = (name: string): string => `/v1/accounts/${encodeURIComponent(name)}`;
