import { stat } from 'node:fs/promises';
import { files, takedowns } from '../../chaincode/photos/tables';
import { type AssetText, type FileFacts, NO_TEXT } from '../../protocol/asset';
import { defined } from '../../protocol/defined';
import { type FileFindings } from '../../protocol/findings';
import type { UploadFields } from '../../protocol/http/inputs';
import type { Upload } from '../../protocol/http/replies';
import { POSITION_REMOVED } from '../../protocol/position-notes';
import { type Outcome, RefusalError, unwrap } from '../../protocol/refusals';
import { type PhotoFacts, type Previews } from '../../media';
import { hashFile } from '../../support/file-chunks';
import { fileFindings, photoFindings } from '../rights/identify';
import type { Services } from '../services';
import { putJson } from '../../store/json-records';
import { type LocalFile, unlessDamaged } from '../../store/object-store';
import { type Claim, claimName } from './claims';
import { noteUpload } from './pending';
import { attributionOf, savePreviews } from './previews';
import { MIN_CHARGE_BYTES } from './quota';
import { assertCoverUsable } from './read-assets';

export type AcceptedFile = Omit<Upload, 'fileName'>;

type Parts = Pick<Services, 'store' | 'reader' | 'quota' | 'decoders' | 'trustAnchors'>;

interface Examined {
  /** The upload, or its copy without a GPS position. */
  local: LocalFile;
  accepted: AcceptedFile;
  /** Unless it is a plain file. */
  facts?: PhotoFacts;
}

const GPS_WARNING =
  'This file holds a GPS position. Previews leave it out, but buyers get the original untouched.';

const PICTURE_REFUSALS: readonly string[] = ['unsupported_media', 'invalid_image', 'too_large'];

/** Inspects a spooled file and stores it durably. A file that is refused leaves nothing behind. */
export async function acceptFile(
  parts: Parts,
  photographer: string,
  local: LocalFile,
  given: UploadFields,
): Promise<AcceptedFile> {
  await vetOwnership(parts, photographer, local);
  const examined = await examine(parts, photographer, local, given);
  const { picture } = examined.facts ?? {};
  if (examined.local !== local || picture) {
    await vetOwnership(parts, photographer, examined.local, picture);
  }
  const { accepted } = examined;
  await keep(parts, photographer, examined, { ...accepted.text, ...defined(given) });
  return accepted;
}

/** The ledger decides. Asking first spares storing and rendering what it would refuse. */
async function vetOwnership(
  { reader }: Parts,
  photographer: string,
  { sha256 }: LocalFile,
  picture?: string,
): Promise<void> {
  const ask = (): Promise<Outcome<unknown>> =>
    reader.query('photos', 'Ownership', { photographer, sha256, picture });
  unwrap(await reader.confirmed('photos', ask, ({ ok }) => ok));
}

/**
 * As `acceptFile`, for the picture that stands for a `file`. It is not for sale, so she may have
 * published it already, and only its pixels are used: the text is that of the asset it covers.
 */
export async function acceptCover(
  parts: Parts,
  photographer: string,
  local: LocalFile,
  given: UploadFields,
): Promise<FileFacts> {
  await assertCoverUsable(parts.reader, local.sha256);
  try {
    const examined = await describePhoto(parts, photographer, local, {});
    await vetOwnership(parts, photographer, local, examined.facts?.picture);
    await keep(parts, photographer, examined, { ...NO_TEXT, ...defined(given) });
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
  parts: Parts,
  photographer: string,
  { local, accepted: { file }, facts }: Examined,
  text: AssetText,
): Promise<void> {
  const { store, quota, decoders } = parts;
  const { sha256 } = local;
  const isClaimedAs = async (kind: FileFacts['kind']): Promise<boolean> =>
    Boolean(await unlessDamaged(store.getRecord(claimName(photographer, { sha256, kind }))));

  return quota.whileLocked(photographer, sha256, async () => {
    const [asPhoto, asFile] = await Promise.all([isClaimedAs('photo'), isClaimedAs('file')]);
    let bytes = asPhoto || asFile ? 0 : Math.max(local.bytes, MIN_CHARGE_BYTES);
    const photo = { ...text, sha256, photographer };
    let previews: Previews | undefined;
    let found: FileFindings | undefined;
    // A repeat is free, so it must not store previews for each new credit. Readers make those.
    if (facts && !asPhoto) {
      await quota.vet(photographer, bytes);
      // Rendering comes before any storing, since it is what finds damaged pixels.
      previews = await decoders.render(photographer, facts.photo, attributionOf(photo));
      bytes += previews.preview.length + previews.thumbnail.length;
      found = await photoFindings(parts, photographer, facts, previews.look);
    } else if (!facts && !asFile) {
      await quota.vet(photographer, bytes);
      found = await fileFindings(parts, photographer, local.path);
    }
    await quota.spend(photographer, { bytes, fileBytes: local.bytes }, async () => {
      const isStored = await noteUpload(store, photographer, sha256);
      if (previews) await savePreviews(store, photo, previews);
      // A repeat writes only what needs mending, since a bucket may keep every version of a key.
      if (!isStored || !(await store.isSoundEverywhere(sha256))) await store.putBlob(local);
      // Asked again, since a sweep may have taken the claim before the note was there.
      if (bytes === 0 && (await isClaimedAs(file.kind))) return;
      const claim: Claim = { ...file, chargedBytes: bytes, found };
      await putJson(store, claimName(photographer, file), claim);
    });
  });
}

/** What `acceptFile` would say of a file, without storing anything. */
export async function inspectFile(...args: Parameters<typeof acceptFile>): Promise<AcceptedFile> {
  return (await examine(...args)).accepted;
}

async function examine(
  parts: Parts,
  account: string,
  local: LocalFile,
  given: UploadFields,
): Promise<Examined> {
  const { kind = 'photo', gps } = given;
  const describe = async (file: LocalFile): Promise<Examined> =>
    kind === 'photo' ? describePhoto(parts, account, file, given) : describeFile(file);
  const examined = await describe(local);
  if (gps === 'keep' || examined.facts?.hasGps === false) return examined;
  if (gps === undefined) return examined.facts ? withWarning(examined, GPS_WARNING) : examined;
  // Bytes that were published with their position are that asset, and no new one.
  const earlier = await parts.reader.find(files.at(local.sha256));
  if (earlier && !(await parts.reader.get(takedowns.at(earlier.asset)))) return examined;

  const path = `${local.path}-without-position`;
  if (!(await parts.decoders.run(account, 'removePosition', local.path, path, gps)))
    return examined;
  const [sha256, { size: bytes }] = await Promise.all([hashFile(path), stat(path)]);
  return withWarning(await describe({ path, sha256, bytes }), POSITION_REMOVED);
}

function withWarning(examined: Examined, warning: string): Examined {
  const { accepted } = examined;
  return { ...examined, accepted: { ...accepted, warnings: [...accepted.warnings, warning] } };
}

async function describePhoto(
  { decoders }: Parts,
  account: string,
  local: LocalFile,
  { encoding }: UploadFields,
): Promise<Examined> {
  const { path, sha256, bytes } = local;
  const facts = await decoders.run(account, 'inspectPhoto', path, encoding);
  const {
    photo: { format, width, height },
    text,
    warnings,
  } = facts;
  const file: FileFacts = { kind: 'photo', sha256, bytes, format, width, height };
  return { local, accepted: { file, text, warnings }, facts };
}

function describeFile(local: LocalFile): Examined {
  const { sha256, bytes } = local;
  if (bytes === 0) throw new RefusalError('invalid_input', 'The file is empty. Send it again.');
  const file: FileFacts = { kind: 'file', sha256, bytes, format: null, width: null, height: null };
  return { local, accepted: { file, text: NO_TEXT, warnings: [] } };
}
