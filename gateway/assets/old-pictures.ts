import { unhashedFiles } from '../../chaincode/photos/tables';
import type { Committer } from '../commit/committer';
import { fileFindings, withStoredFile } from '../rights/identify';
import type { Services } from '../services';

/** An original that was lost may be back by then. */
const PAUSE_MS = 3_600_000;

type Parts = Pick<
  Services,
  'reader' | 'store' | 'spool' | 'decoders' | 'trustAnchors' | 'background'
> & {
  committer: Pick<Committer, 'step'>;
};

/** Gives the ledger what it would have been told of the files that an upgrade from format 1 has listed. */
export function startHashingOldPictures(parts: Parts): void {
  const { reader, committer, background } = parts;
  background.repeat('hashing old pictures', PAUSE_MS, async () => {
    for (let [after, more] = ['', true]; more;) {
      const page = await reader.query('photos', 'UnhashedFiles', { after });
      for (const sha256 of page.items) {
        background.signal.throwIfAborted();
        // Another gateway may have done it meanwhile.
        if (!(await reader.get(unhashedFiles.at(sha256)))) continue;
        const found = await withStoredFile(parts, sha256, (path) => fileFindings(parts, '', path));
        if (found) await committer.step({ step: 'file.picture', sha256, found });
      }
      ({ cursor: after, more } = page);
    }
  });
}
