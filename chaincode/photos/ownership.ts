import type { Asset } from '../../protocol/asset';
import type { FileFindings, Findings } from '../../protocol/findings';
import { accept, type Outcome, refuse } from '../../protocol/refusals';
import type { Takedown } from '../../protocol/review';
import type { State } from '../runtime/state';
import type { Ref } from '../runtime/table';
import { files, fileUses, lookCount, looks, offers, pictures, takedowns } from './tables';

/** Bounds the lists in a file's record and a picture's. */
const MAX_LISTED = 20;

export interface FileId {
  sha256: string;
  picture?: string | undefined;
}

export function ownershipReads({ sha256, picture }: FileId): Ref<unknown>[] {
  return [files.at(sha256), ...(picture ? [pictures.at(picture), lookCount.at()] : [])];
}

/** Every asset that has had these bytes or their picture, those with the bytes first. */
async function assetsWith(state: State, { sha256, picture }: FileId): Promise<string[]> {
  const file = await state.get(files.at(sha256));
  const hash = picture ?? file?.picture;
  const shared = hash === undefined ? undefined : await state.get(pictures.at(hash));
  const ids = [file?.asset ?? [], file?.earlier ?? [], shared?.assets ?? []];
  return [...new Set(ids.flat())];
}

/** The one that was changed last comes last. */
export async function takedownsOf(state: State, file: FileId): Promise<Takedown[]> {
  const refs = (await assetsWith(state, file)).map((id) => takedowns.at(id));
  await state.load(refs);
  return (await Promise.all(refs.map((ref) => state.get(ref))))
    .filter((row) => row !== undefined)
    .sort((a, b) => Date.parse(a.changedAt) - Date.parse(b.changedAt))
    .map(({ changedAt, ...takedown }) => takedown);
}

/** Her asset that has this file or its picture, or `null` if she is free to publish it. */
export async function ownAssetWith(
  state: State,
  photographer: string,
  file: FileId,
): Promise<Outcome<string | null>> {
  const down = await takedownsOf(state, file);
  const standing = (await assetsWith(state, file)).filter(
    (id) => !down.some(({ asset }) => asset === id),
  );
  for (const id of standing) {
    if ((await state.require(offers.at(id))).photographer === photographer) return accept(id);
  }
  const [other] = standing;
  const exact = (await state.get(files.at(file.sha256)))?.asset;
  if (other !== undefined) {
    const what = other === exact ? 'these very bytes' : 'this picture';
    const detail = `Another photographer has published ${what}, as ${other}. If you are its owner, report that asset to the admins.`;
    return refuse('already_published', detail, { asset: other });
  }
  const last = down.at(-1);
  if (!last || last.releasedTo === photographer) return accept(null);
  const detail = `An admin took this picture down, as ${last.asset}. If you are its owner, report that asset and ask for its release.`;
  return refuse('asset_killed', detail, { asset: last.asset });
}

type Holder = Pick<Asset, 'id' | 'version' | 'photographer'>;

/** Puts a version's new file, its picture and its look down to its asset. */
export async function addFile(
  state: State,
  { id, version, photographer }: Holder,
  sha256: string,
  { picture, look }: FileFindings,
): Promise<void> {
  const before = await state.get(files.at(sha256));
  const earlier =
    before && before.asset !== id
      ? [...(before.earlier ?? []), before.asset].slice(-MAX_LISTED)
      : before?.earlier;
  const lost = before?.asset === id ? before.lost : undefined;
  state.put(files.at(sha256), { asset: id, version, photographer, picture, look, earlier, lost });
  await addLook(state, { id, version, photographer }, look);
  if (picture === undefined) return;
  const known = await state.get(pictures.at(picture));
  state.put(pictures.at(picture), {
    assets: [...new Set([...(known?.assets ?? []), id])].slice(-MAX_LISTED),
    files: [...new Set([...(known?.files ?? []), sha256])].slice(0, MAX_LISTED),
  });
}

/** A cover is not sold, so it leaves its picture free to be published. Its look is still hers. */
export async function addCover(state: State, asset: Asset, found: Findings): Promise<void> {
  if (asset.cover === null) return;
  state.put(fileUses.at(asset.cover, asset.id), asset.id);
  await addLook(state, asset, found.cover?.look, true);
}

export async function addLook(
  state: State,
  { id, version, photographer }: Holder,
  look: string | undefined,
  isCover?: true,
): Promise<void> {
  if (look === undefined) return;
  const number = ((await state.get(lookCount.at())) ?? 0) + 1;
  state.put(lookCount.at(), number);
  state.put(looks.at(number), { asset: id, version, photographer, look, isCover });
}
