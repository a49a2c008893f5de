/**
 * What uploads, publications and the sweep tell each other through the store.
 *
 * - A note says that an account uploaded a file. Only files with notes are ever swept.
 * - A pin says that the ledger may name a file, and lasts for ever. It is written before the request
 *   is sent, so it also protects what a ledger that is behind, or was restored, does not know.
 * - A mark says that a sweep is about to delete a file.
 *
 * A store has no locks. So each side writes its own record first and then looks for the other's,
 * and of two that overlap at least one sees the other and gives way.
 */
import { randomUUID } from 'node:crypto';
import { shortId } from '../../protocol/hashing';
import { RefusalError } from '../../protocol/refusals';
import { isAction, type SignedRequest } from '../../protocol/request';
import { blobsOf } from '../../protocol/sealed';
import { withRequest } from '../commit/tracking-outcome';
import { type FindingParts, findingsFor } from '../rights/findings';
import type { Services } from '../services';
import type { Stores } from '../../store';
import { putJson } from '../../store/json-records';
import { PENDING, recordKey } from '../../store/names';
import { DamagedRecordError, unlessDamaged } from '../../store/object-store';
import { storeUnavailable } from '../../store/replica';

const MARK = 'sweeping-';

export interface Note {
  account: string;
}

const pinName = (sha256: string): string => `pinned/${sha256.slice(0, 2)}/${sha256}`;
export const pendingFolder = (sha256: string): string => `${PENDING}${sha256}/`;
export const newMark = (sha256: string): string => pendingFolder(sha256) + MARK + randomUUID();
export const isMark = (name: string): boolean => name.includes(`/${MARK}`);

/** A damaged pin is a pin. */
export function isPinned(store: Stores, sha256: string): Promise<boolean> {
  return store.getRecord(pinName(sha256)).then(Boolean, (error: unknown) => {
    if (error instanceof DamagedRecordError) return true;
    throw error;
  });
}

export async function pin(store: Stores, sha256: string): Promise<void> {
  if (await unlessDamaged(store.getRecord(pinName(sha256)))) return;
  await putJson(store, pinName(sha256), {});
}

async function requireUnmarked(store: Stores, sha256: string): Promise<void> {
  if (!(await store.recordsIn(pendingFolder(sha256))).some(isMark)) return;
  throw new RefusalError(
    'unavailable',
    'An old upload of this file, which was never published, is being removed. Send the file again shortly.',
  );
}

/**
 * Comes before an upload is stored, and keeps any sweep off the file for the whole waiting time.
 * Says whether the store has a copy of it already.
 */
export async function noteUpload(store: Stores, account: string, sha256: string): Promise<boolean> {
  const isStored = await store.hasBlob(sha256);
  const earlier = isStored ? await store.recordsIn(pendingFolder(sha256)) : [];
  const own = `${pendingFolder(sha256)}${shortId('account', account)}-`;
  // A file that is there without a note may have been published before there were pins.
  if (isStored && earlier.length === 0) await pin(store, sha256);
  else await putJson(store, own + randomUUID(), { account } satisfies Note);
  await requireUnmarked(store, sha256);
  // Repeats are free, so their notes must not pile up. One that stays is swept with the rest.
  const replaced = earlier.filter((name) => name.startsWith(own));
  await Promise.allSettled(replaced.map((name) => store.purge(recordKey(name))));
  return isStored;
}

/** The stored files that the ledger will name if it accepts this request. */
function filesOf(request: SignedRequest): string[] {
  if (isAction(request, 'asset.publish')) {
    const { sha256, cover } = request.input;
    return cover ? [sha256, cover] : [sha256];
  }
  if (isAction(request, 'asset.correct')) {
    return request.input.file ? [request.input.file.sha256] : [];
  }
  if (isAction(request, 'scoop.offer')) return [request.input.sha256];
  return isAction(request, 'sealed.append') ? blobsOf(request.input).map((ref) => ref.sha256) : [];
}

async function pinForPublication(store: Stores, sha256: string): Promise<void> {
  const requireStored = async (): Promise<void> => {
    const missed = store.watchOutages();
    if (await store.hasBlob(sha256)) return;
    if (missed().length > 0) throw storeUnavailable();
    throw new RefusalError(
      'upload_required',
      `The file ${sha256} is no longer stored. Send it to /v1/uploads again.`,
    );
  };
  // First, so that naming hashes at random stores nothing.
  await requireStored();
  await pin(store, sha256);
  await requireUnmarked(store, sha256);
  // Again, since a sweep may have come and gone just before the pin.
  await requireStored();
}

/**
 * A committer that sends no request to the ledger until the files that it names are pinned, and
 * that sends the gateway's findings with it.
 */
export function pinningCommitter(
  parts: FindingParts & Pick<Services, 'committer'>,
): Services['committer'] {
  const { committer, store } = parts;
  return withRequest(committer, async (request) => {
    const found = await findingsFor(parts, request);
    // Another file of her own picture gives only its text, so the sweep may have it.
    const named = found?.unchanged ? [] : filesOf(request);
    await Promise.all(named.map((sha256) => pinForPublication(store, sha256)));
    return committer.request({ ...request, found });
  });
}
