import { randomBytes } from 'node:crypto';
import { type ConfidentialAsset, withoutSecrets } from '../../confidential/asset';
import { withDecryptedBody } from '../../confidential/body';
import { ConfidentialError } from '../../confidential/errors';
import { pastOf } from '../../confidential/sealed/past';
import type { Draft, Roster } from '../../confidential/sealed/roster';
import { KEY_BYTES } from '../../confidential/secrets';
import { canonicalJson } from '../../protocol/hashing';
import { type Offers } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { type SealedPicture } from '../../protocol/scoop';
import { hashFile, lendChunks } from '../../support/file-chunks';
import { type DescribedFile } from '../confidential/describe-file';
import { isPriced } from '../confidential/preview';
import { assetPath } from '../download';
import type { PublisherSession } from './publisher-session';
import { marketSource } from './market-source';
import { sealFile, sealScoop } from './seal-file';
import { fetchBody } from './source';

export interface SealedPublication {
  /** False if the feed had these bytes already. The rest then describes that publication. */
  created: boolean;
  sequence: number;
  asset: ConfidentialAsset;
  abstract: string | null;
  /** How many different filters it matched, if it is new. */
  filters?: number;
  /** If it is new and has a price: the asset that sells its original. */
  soldAs?: string;
}

export type Revision = Partial<Pick<ConfidentialAsset, 'caption' | 'reason' | 'editedBy'>>;

export function versionsOf(roster: Roster, id: string): number[] {
  const sequences = roster.versions.get(id);
  if (sequences) return sequences;
  throw new RefusalError('unknown_asset', `This feed has no publication ${id}.`);
}

export async function latestVersion(
  session: PublisherSession,
  id: string,
): Promise<SealedPublication> {
  const { journal } = session;
  const sequence = versionsOf(await journal.roster(), id).at(-1) ?? 0;
  const { asset } = await journal.publishedAt(sequence);
  const abstract = (await journal.cache.header(sequence))?.abstract ?? null;
  return { created: false, sequence, asset: withoutSecrets(asset), abstract };
}

export async function publishFile(
  session: PublisherSession,
  file: DescribedFile,
  { abstract, again }: { abstract: string | null; again: boolean },
): Promise<SealedPublication> {
  const { journal } = session;
  const { cache } = journal;
  const withPosition = (await journal.roster()).files.get(file.locatedSha256 ?? '');
  if (withPosition !== undefined && !again) return latestVersion(session, withPosition);

  const earlier = await earlierScoop(session, file);
  if (earlier && !again) return latestVersion(session, earlier.id);
  if (earlier) earlier.prices = await presentPrices(session, earlier, file.asset);
  const sealed = await (isPriced(file.asset) || earlier
    ? sealScoop(cache, file, earlier)
    : sealFile(cache, file));
  const { asset, sha256, body, forSale } = sealed;
  const written = await journal.write(({ files }) =>
    files.has(sha256) && !again
      ? undefined
      : { changes: [], letters: [], publication: { ...sealed, abstract } },
  );
  if (written) {
    const { header, reached: filters } = written;
    return {
      created: true,
      ...(asset.scoop && { soldAs: asset.scoop.asset }),
      sequence: header.sequence,
      asset: withoutSecrets(asset),
      abstract,
      filters,
    };
  }
  await cache.bodies.remove(body);
  if (forSale) await cache.originals.remove(forSale);
  return latestVersion(session, (await journal.roster()).files.get(sha256) ?? '');
}

/** One picture stays one scoop, whatever its file's text, or its exclusive could be sold twice. */
async function earlierScoop(
  { journal }: PublisherSession,
  { path, facts }: DescribedFile,
): Promise<ConfidentialAsset | undefined> {
  const roster = await journal.roster();
  const id = roster.files.get(`scoop ${facts?.picture ?? (await hashFile(path))}`);
  if (id === undefined) return undefined;
  return (await journal.publishedAt(versionsOf(roster, id)[0] ?? 0)).asset;
}

/** Those of the asset that sells it, since an entry cannot change them. */
async function presentPrices(
  { connection }: PublisherSession,
  earlier: ConfidentialAsset,
  asked: ConfidentialAsset,
): Promise<ConfidentialAsset['prices']> {
  const { id } = earlier;
  const offer = await connection?.get<Offers>(assetPath(id, '/offers'));
  const { prices, status } = offer?.asset ?? { ...earlier, status: 'available' };
  if (status !== 'available') {
    throw new RefusalError('invalid_input', `This picture is the scoop ${id}, which is ${status}.`);
  }
  if (!isPriced(asked) || canonicalJson(asked.prices) === canonicalJson(prices)) return prices;
  const detail = `This picture is on sale as ${id}, at other prices. Correct that asset's prices first.`;
  throw new RefusalError('invalid_input', detail);
}

/** What shows that she had a publication's picture by the time of its first entry. */
export async function priorityOf(
  { journal }: PublisherSession,
  id: string,
): Promise<SealedPicture> {
  const [sequence = 0] = versionsOf(await journal.roster(), id);
  const { sealedPicture } = await journal.publishedAt(sequence);
  if (sealedPicture) return sealedPicture;
  const detail = `${id} was sealed by a version that put no proof on the ledger.`;
  throw new RefusalError('not_found', detail);
}

/**
 * Publishes an asset's next version under a new key. It is for members whose filters match any
 * version, if they could read an earlier one or had that filter at the first.
 * `alongside` gives what the same entry is to say as well. It is all that is written if the caption
 * stays as it is.
 */
export async function publishVersion(
  session: PublisherSession,
  id: string,
  revision: Revision,
  alongside: (roster: Roster) => Draft | undefined = () => undefined,
): Promise<SealedPublication> {
  const { journal, connection } = session;
  const { cache } = journal;
  const latest = await latestVersion(session, id);
  if (revision.caption === latest.asset.caption) {
    await journal.write(alongside);
    return latest;
  }
  const sequences = versionsOf(await journal.roster(), id);
  if (sequences.length >= LIMITS.versionsPerAsset) {
    const detail = `A publication has at most ${LIMITS.versionsPerAsset} versions.`;
    throw new RefusalError('limit_reached', detail);
  }
  const headers = journal.headersUpTo(Math.max(...sequences));
  const past = await pastOf(id, journal.identity, cache.charter, headers);

  const old = await journal.publishedAt(latest.sequence);
  if (connection) await fetchBody(marketSource(connection, cache.id), cache, old);
  if (!cache.bodies.has(old.body)) {
    throw new ConfidentialError(
      'missing',
      'Another device published this file. Go on line for it.',
    );
  }
  const asset = {
    ...old.asset,
    ...{ reason: null, editedBy: null, ...revision },
    version: old.asset.version + 1,
    updatedAt: new Date().toISOString(),
  };
  const fileKey = randomBytes(KEY_BYTES);
  const { body, sha256 } = await withDecryptedBody(
    Buffer.from(old.fileKey, 'hex'),
    lendChunks(cache.bodies.pathOf(old.body)),
    cache.bodies.pathOf(old.body),
    (_, file) => cache.bodies.encrypt(fileKey, asset, file),
  );
  const { abstract } = latest;
  const publication = { asset, sha256, fileKey: fileKey.toString('hex'), body, abstract };
  const written = await journal.write((roster) => {
    if (versionsOf(roster, id).length !== sequences.length) {
      throw new RefusalError('version_changed', 'Another version was made meanwhile. Look again.');
    }
    const draft = alongside(roster) ?? { changes: [], letters: [] };
    return { ...draft, publication: { ...publication, past } };
  });
  const sequence = written?.header.sequence ?? 0;
  return {
    created: true,
    sequence,
    asset: withoutSecrets(asset),
    abstract,
    filters: written?.reached ?? 0,
  };
}
