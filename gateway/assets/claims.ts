import { FileFacts } from '../../protocol/asset';
import { type FileFindings } from '../../protocol/findings';
import { shortId } from '../../protocol/hashing';
import { refuse, type Refused } from '../../protocol/refusals';
import type { Stores } from '../../store';
import { getJson } from '../../store/json-records';
import { recordKey } from '../../store/names';
import { type Records, unlessDamaged } from '../../store/object-store';

export const PLAIN_FILE = { kind: 'file', format: null, width: null, height: null } as const;

export const COVER_NEEDS_FILE = 'Only kind "file" takes a cover. A photo is its own preview.';

export const previewsFolder = (sha256: string): string => `previews/${sha256}/`;

/** Hashes are public, so a claim is what shows that an account really had the bytes. */
export function claimName(
  account: string,
  { sha256, kind }: Pick<FileFacts, 'sha256' | 'kind'>,
): string {
  return `uploads/${shortId('account', account)}/${sha256}-${kind}`;
}

export interface Claim extends FileFacts {
  /** What the upload added to the account's usage. Version 0.1 did not record it. */
  chargedBytes?: number;
  /** Version 0.1 did not record it either. */
  found?: FileFindings | undefined;
}

/** Forgets that an account uploaded a file, and says how much quota that frees. */
export async function removeClaims(
  store: Stores,
  account: string,
  sha256: string,
): Promise<number> {
  let bytes = 0;
  for (const kind of ['photo', 'file'] as const) {
    const name = claimName(account, { sha256, kind });
    bytes += (await unlessDamaged(getJson<Claim>(store, name)))?.chargedBytes ?? 0;
    await store.purge(recordKey(name));
  }
  return bytes;
}

/** Whether a publication that its photographer signed describes a file that she uploaded. */
export async function checkClaim(
  store: Records,
  photographer: string,
  publication: FileFacts & { cover?: string | null },
): Promise<Refused | undefined> {
  const claimed = await getJson<FileFacts>(store, claimName(photographer, publication));
  if (!claimed) {
    return refuse(
      'upload_required',
      `${photographer} has not uploaded these bytes as a ${publication.kind}. Send them to /v1/uploads first.`,
    );
  }
  const wrong = FileFacts.keyof().options.find((fact) => claimed[fact] !== publication[fact]);
  if (wrong) {
    return refuse('invalid_input', `${wrong} must be ${String(claimed[wrong])}, as uploaded.`);
  }
  if (!publication.cover) return undefined;
  if (publication.kind !== 'file') return refuse('invalid_input', COVER_NEEDS_FILE);
  const cover = { sha256: publication.cover, kind: 'photo' } as const;
  if (await getJson<FileFacts>(store, claimName(photographer, cover))) return undefined;
  return refuse(
    'upload_required',
    `${photographer} has not uploaded this cover. Send it to /v1/covers first.`,
  );
}
