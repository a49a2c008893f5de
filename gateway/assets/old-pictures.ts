import { files, unhashedFiles, versions } from '../../chaincode/photos/tables';
import { RefusalError } from '../../protocol/refusals';
import { LostBlobError, openOriginal } from '../../store/object-store';
import type { Committer } from '../commit/committer';
import type { Services } from '../services';

/** An original that was lost may be back by then. */
const PAUSE_MS = 3_600_000;

type Parts = Pick<Services, 'reader' | 'store' | 'spool' | 'decoders' | 'background'> & {
  committer: Pick<Committer, 'step'>;
};

/** Gives the ledger the picture hashes of the files that an upgrade from format 1 has listed. */
export function startHashingOldPictures(parts: Parts): void {
  const { reader, committer, background } = parts;
  background.repeat('hashing old pictures', PAUSE_MS, async () => {
    for (let [after, more] = ['', true]; more;) {
      const page = await reader.query('photos', 'UnhashedFiles', { after });
      for (const sha256 of page.items) {
        background.signal.throwIfAborted();
        const picture = await pictureOf(parts, sha256);
        if (picture !== undefined) await committer.step({ step: 'file.picture', sha256, picture });
      }
      ({ cursor: after, more } = page);
    }
  });
}

/** `undefined` if the file is lost, or another gateway has done it meanwhile. */
async function pictureOf(parts: Parts, sha256: string): Promise<string | null | undefined> {
  const { reader, store, spool, decoders } = parts;
  const [file, isWaiting] = await reader.read([files.at(sha256), unhashedFiles.at(sha256)]);
  if (!file || file.lost || !isWaiting) return undefined;
  if ((await reader.get(versions.at(file.asset, file.version)))?.kind !== 'photo') return null;
  try {
    const facts = await spool.withCopy(await openOriginal(store, sha256), (path) =>
      decoders.run('', 'inspectPhoto', path),
    );
    return facts.picture ?? null;
  } catch (error) {
    if (error instanceof LostBlobError) return undefined;
    if (error instanceof RefusalError && error.code !== 'unavailable') return null;
    throw error;
  }
}
