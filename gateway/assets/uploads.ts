import { publishedByAnother } from '../../chaincode/photos/publish';
import { files } from '../../chaincode/photos/tables';
import { FileFacts, NO_TEXT, type Publication } from '../../protocol/asset';
import { shortId } from '../../protocol/hashing';
import type { UploadFields } from '../../protocol/http/inputs';
import type { Upload } from '../../protocol/http/replies';
import { type Refused, refuse, RefusalError, unwrap } from '../../protocol/refusals';
import { inspectPhoto } from '../media';
import type { Services } from '../services';
import { getJson, putJson } from '../store/json-records';
import type { LocalFile, Records } from '../store/object-store';
import { render, savePreviews } from './previews';

export type AcceptedFile = Omit<Upload, 'fileName'>;

const GPS_WARNING =
  'This file holds a GPS position. Previews leave it out, but buyers get the original untouched.';

/** Hashes are public, so a claim is what shows that an account really had the bytes. */
function claimName(account: string, { sha256, kind }: FileFacts): string {
  return `uploads/${shortId('account', account)}/${sha256}-${kind}`;
}

/** Inspects a spooled file and stores it durably. A file that is refused leaves nothing behind. */
export async function acceptFile(
  { store, reader }: Pick<Services, 'store' | 'reader'>,
  photographer: string,
  local: LocalFile,
  given: UploadFields,
): Promise<AcceptedFile> {
  const earlier = await reader.get(files.at(local.sha256));
  if (earlier && earlier.photographer !== photographer) unwrap(publishedByAnother(earlier.asset));

  const accepted = await inspectFile(local, given);
  if (accepted.file.kind === 'photo') {
    const photo = {
      sha256: local.sha256,
      photographer,
      credit: given.credit ?? accepted.text.credit,
      creator: given.creator ?? accepted.text.creator,
      copyright: given.copyright ?? accepted.text.copyright,
    };
    // Rendering comes before any storing, since it is what finds damaged pixels.
    await savePreviews(store, photo, await render(photo, local.path));
  }
  await store.putBlob(local);
  await putJson(store, claimName(photographer, accepted.file), accepted.file);
  return accepted;
}

/** What `acceptFile` would say of a file, without storing anything. */
export async function inspectFile(
  local: LocalFile,
  { kind = 'photo' }: UploadFields,
): Promise<AcceptedFile> {
  return kind === 'photo' ? describePhoto(local) : describeFile(local);
}

async function describePhoto({ path, sha256, bytes }: LocalFile): Promise<AcceptedFile> {
  const { format, width, height, text, warnings, hasGps } = await inspectPhoto(path);
  return {
    file: { kind: 'photo', sha256, bytes, format, width, height },
    text,
    warnings: hasGps ? [...warnings, GPS_WARNING] : warnings,
  };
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
  publication: Publication,
): Promise<Refused | undefined> {
  const claimed = await getJson<FileFacts>(store, claimName(photographer, publication));
  if (!claimed) {
    return refuse(
      'upload_required',
      `${photographer} has not uploaded these bytes as a ${publication.kind}. Send them to /v1/uploads first.`,
    );
  }
  const wrong = FileFacts.keyof().options.find((fact) => claimed[fact] !== publication[fact]);
  return (
    wrong && refuse('invalid_input', `${wrong} must be ${String(claimed[wrong])}, as uploaded.`)
  );
}
