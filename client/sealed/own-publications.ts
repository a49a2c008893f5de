import { randomBytes } from 'node:crypto';
import type { ConfidentialAsset } from '../../confidential/asset';
import { withDecryptedBody } from '../../confidential/body';
import { ConfidentialError } from '../../confidential/errors';
import { pastOf } from '../../confidential/sealed/past';
import type { Draft, Roster } from '../../confidential/sealed/roster';
import { KEY_BYTES } from '../../confidential/secrets';
import { LIMITS } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { lendChunks } from '../../support/file-chunks';
import { type DescribedFile } from '../confidential/describe-file';
import type { PublisherSession } from './publisher-session';
import { marketSource } from './market-source';
import { fetchBody } from './source';

export interface SealedPublication {
  /** False if the feed had these bytes already. The rest then describes that publication. */
  created: boolean;
  sequence: number;
  asset: ConfidentialAsset;
  abstract: string | null;
  /** How many different filters it matched, if it is new. */
  filters?: number;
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
  return { created: false, sequence, asset, abstract };
}

export async function publishFile(
  session: PublisherSession,
  { path, asset, locatedSha256 = '' }: DescribedFile,
  { abstract, again }: { abstract: string | null; again: boolean },
): Promise<SealedPublication> {
  const { journal } = session;
  const withPosition = (await journal.roster()).files.get(locatedSha256);
  if (withPosition !== undefined && !again) return latestVersion(session, withPosition);

  const fileKey = randomBytes(KEY_BYTES);
  const { body, sha256 } = await journal.cache.bodies.encrypt(fileKey, asset, lendChunks(path));
  const publication = { asset, sha256, fileKey: fileKey.toString('hex'), body, abstract };
  const written = await journal.write(({ files }) =>
    files.has(sha256) && !again ? undefined : { changes: [], letters: [], publication },
  );
  if (written) {
    const { header, reached: filters } = written;
    return { created: true, sequence: header.sequence, asset, abstract, filters };
  }
  await journal.cache.bodies.remove(body);
  return latestVersion(session, (await journal.roster()).files.get(sha256) ?? '');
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
  return { created: true, sequence, asset, abstract, filters: written?.reached ?? 0 };
}
