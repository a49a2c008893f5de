import { files, pictures } from '../../chaincode/photos/tables';
import type { FileFacts, Publication } from '../../protocol/asset';
import type { FileFindings, Findings } from '../../protocol/findings';
import { isAction, type SignedRequest } from '../../protocol/request';
import { shownText, TEXT_NAMES } from '../../protocol/text-labels';
import { getJson } from '../../store/json-records';
import { unlessDamaged } from '../../store/object-store';
import { type Claim, claimName } from '../assets/claims';
import type { Services } from '../services';
import { fileFindings, unlessRefused, withStoredFile } from './identify';

export type FindingParts = Pick<
  Services,
  'store' | 'spool' | 'decoders' | 'trustAnchors' | 'reader' | 'lookAlikes'
>;

/** What the gateway tells the ledger beside a request that names a picture. */
export async function findingsFor(
  parts: FindingParts,
  request: SignedRequest,
): Promise<Findings | undefined> {
  const { reader, lookAlikes } = parts;
  const { account } = request;
  const publication = isAction(request, 'asset.publish') ? request.input : undefined;
  const correction = isAction(request, 'asset.correct') ? request.input : undefined;
  const file = publication ?? correction?.file;
  if (!file) return undefined;
  const found: Findings = await uploadFindings(parts, account, file);
  if (publication?.cover) {
    found.cover = await uploadFindings(parts, account, {
      sha256: publication.cover,
      kind: 'photo',
    });
  }
  if (Object.keys(found).length === 0) return undefined;

  await reader.catchUp('photos');
  const { picture } = found;
  const asked = { photographer: account, sha256: file.sha256, picture };
  const own = await reader.query('photos', 'Ownership', asked);
  if (publication && picture && own.ok && own.value !== null) {
    return {
      ...found,
      unchanged: await unchangedIn(parts, account, publication, own.value, picture),
    };
  }
  for (const look of [found.look ?? [], found.cover?.look ?? []].flat()) {
    found.resembles ??= await lookAlikes.resemblance(account, look, correction?.asset);
  }
  return found;
}

/** An upload from before the upgrade to format 2 is examined now. */
async function uploadFindings(
  parts: FindingParts,
  account: string,
  file: Pick<FileFacts, 'sha256' | 'kind'>,
): Promise<FileFindings> {
  const claim = await unlessDamaged(getJson<Claim>(parts.store, claimName(account, file)));
  if (!claim || claim.found) return claim?.found ?? {};
  const examine = (path: string): Promise<FileFindings> => fileFindings(parts, account, path);
  return (await withStoredFile(parts, file.sha256, examine)) ?? {};
}

/**
 * What she typed when she first published is not in the file. So a field counts as changed only if
 * it differs from the file that the asset has of this picture.
 */
async function unchangedIn(
  parts: FindingParts,
  account: string,
  publication: Publication,
  asset: string,
  picture: string,
): Promise<Findings['unchanged']> {
  const hashes = (await parts.reader.get(pictures.at(picture)))?.files ?? [];
  const records = await parts.reader.read(hashes.map((sha256) => files.at(sha256)));
  const own = hashes.filter((_, at) => records[at]?.asset === asset);
  const earlier = own.at(-1);
  if (earlier === undefined || own.includes(publication.sha256)) return undefined;
  const facts = await withStoredFile(parts, earlier, (path) =>
    parts.decoders.run(account, 'inspectPhoto', path).catch(unlessRefused),
  );
  if (!facts) return undefined;
  return TEXT_NAMES.filter((name) => shownText(facts.text, name) === shownText(publication, name));
}
