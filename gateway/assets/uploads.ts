import { checkFile } from '../../chaincode/photos/rules';
import { files } from '../../chaincode/photos/tables';
import { type AssetText, FileFacts, NO_TEXT } from '../../protocol/asset';
import { defined } from '../../protocol/defined';
import { shortId } from '../../protocol/hashing';
import type { UploadFields } from '../../protocol/http/inputs';
import type { Upload } from '../../protocol/http/replies';
import { type Refused, refuse, RefusalError, throwIfRefused } from '../../protocol/refusals';
import { examinePhoto, type Photo, type Previews } from '../../media';
import type { Services } from '../services';
import type { Stores } from '../../store';
import { getJson, putJson } from '../../store/json-records';
import { recordKey } from '../../store/names';
import { type LocalFile, type Records, unlessDamaged } from '../../store/object-store';
import { noteUpload } from './pending';
import { render, savePreviews } from './previews';
import { MIN_CHARGE_BYTES } from './quota';
import { assertCoverUsable } from './read-assets';

export type AcceptedFile = Omit<Upload, 'fileName'>;

interface Examined {
  accepted: AcceptedFile;
  /** What previews are made from, unless it is a plain file. */
  picture?: Photo;
}

const GPS_WARNING =
  'This file holds a GPS position. Previews leave it out, but buyers get the original untouched.';

const PICTURE_REFUSALS: readonly string[] = ['unsupported_media', 'invalid_image', 'too_large'];

export const COVER_NEEDS_FILE = 'Only kind "file" takes a cover. A photo is its own preview.';

/** Hashes are public, so a claim is what shows that an account really had the bytes. */
function claimName(account: string, { sha256, kind }: Pick<FileFacts, 'sha256' | 'kind'>): string {
  return `uploads/${shortId('account', account)}/${sha256}-${kind}`;
}

interface Claim extends FileFacts {
  /** What the upload added to the account's usage. Version 0.1 did not record it. */
  chargedBytes?: number;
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

/** Inspects a spooled file and stores it durably. A file that is refused leaves nothing behind. */
export async function acceptFile(
  { store, reader, quota }: Pick<Services, 'store' | 'reader' | 'quota'>,
  photographer: string,
  local: LocalFile,
  given: UploadFields,
): Promise<AcceptedFile> {
  throwIfRefused(checkFile(await reader.get(files.at(local.sha256)), photographer));

  const examined = await examine(local, given);
  const { accepted } = examined;
  await keep({ store, quota }, photographer, local, examined, {
    ...accepted.text,
    ...defined(given),
  });
  return accepted;
}

/**
 * As `acceptFile`, for the picture that stands for a `file`. It is not for sale, so it may be
 * published already, and only its pixels are used: the text is that of the asset it covers.
 */
export async function acceptCover(
  { store, reader, quota }: Pick<Services, 'store' | 'reader' | 'quota'>,
  photographer: string,
  local: LocalFile,
  given: UploadFields,
): Promise<FileFacts> {
  await assertCoverUsable(reader, local.sha256);
  try {
    const examined = await describePhoto(local);
    await keep({ store, quota }, photographer, local, examined, { ...NO_TEXT, ...defined(given) });
    return examined.accepted.file;
  } catch (error) {
    if (!(error instanceof RefusalError) || !PICTURE_REFUSALS.includes(error.code)) throw error;
    const cause =
      error.code === 'unsupported_media'
        ? 'Use a JPEG, PNG, TIFF, WebP, AVIF or HEIC picture.'
        : error.message;
    throw new RefusalError(error.code, `The cover cannot be used. ${cause}`);
  }
}

function keep(
  { store, quota }: Pick<Services, 'store' | 'quota'>,
  photographer: string,
  local: LocalFile,
  { accepted: { file }, picture }: Examined,
  { credit, creator, copyright }: AssetText,
): Promise<void> {
  const { sha256 } = local;
  const isClaimedAs = async (kind: FileFacts['kind']): Promise<boolean> =>
    Boolean(await unlessDamaged(store.getRecord(claimName(photographer, { sha256, kind }))));

  return quota.whileLocked(photographer, sha256, async () => {
    const [asPhoto, asFile] = await Promise.all([isClaimedAs('photo'), isClaimedAs('file')]);
    let bytes = asPhoto || asFile ? 0 : Math.max(local.bytes, MIN_CHARGE_BYTES);
    const photo = { sha256, photographer, credit, creator, copyright };
    let previews: Previews | undefined;
    // A repeat is free, so it must not store previews for each new credit. Readers make those.
    if (picture && !asPhoto) {
      await quota.vet(photographer, bytes);
      // Rendering comes before any storing, since it is what finds damaged pixels.
      previews = await render(photo, picture);
      bytes += previews.preview.length + previews.thumbnail.length;
    }
    await quota.spend(photographer, { bytes, fileBytes: local.bytes }, async () => {
      const isStored = await noteUpload(store, photographer, sha256);
      if (previews) await savePreviews(store, photo, previews);
      // A repeat writes only what needs mending, since a bucket may keep every version of a key.
      if (!isStored || !(await store.isSoundEverywhere(sha256))) await store.putBlob(local);
      // Asked again, since a sweep may have taken the claim before the note was there.
      if (bytes === 0 && (await isClaimedAs(file.kind))) return;
      const claim: Claim = { ...file, chargedBytes: bytes };
      await putJson(store, claimName(photographer, file), claim);
    });
  });
}

/** What `acceptFile` would say of a file, without storing anything. */
export async function inspectFile(local: LocalFile, given: UploadFields): Promise<AcceptedFile> {
  return (await examine(local, given)).accepted;
}

async function examine(local: LocalFile, { kind = 'photo' }: UploadFields): Promise<Examined> {
  return kind === 'photo' ? describePhoto(local) : { accepted: describeFile(local) };
}

async function describePhoto({ path, sha256, bytes }: LocalFile): Promise<Examined> {
  const { facts, photo } = await examinePhoto(path);
  const { format, width, height, text, warnings, hasGps } = facts;
  const accepted: AcceptedFile = {
    file: { kind: 'photo', sha256, bytes, format, width, height },
    text,
    warnings: hasGps ? [...warnings, GPS_WARNING] : warnings,
  };
  return { accepted, picture: photo };
}

function describeFile({ sha256, bytes }: LocalFile): AcceptedFile {
  if (bytes === 0) throw new RefusalError('invalid_input', 'The file is empty. Send it again.');
  const file: FileFacts = { kind: 'file', sha256, bytes, format: null, width: null, height: null };
  return { file, text: NO_TEXT, warnings: [] };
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
