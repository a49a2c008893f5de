import { redactions, sealedEntries, versions } from '../../chaincode/photos/tables';
import { blobsOf } from '../../protocol/sealed';
import { fail } from './finding';
import type { Replayed } from './replayed';
import { Tally } from './tally';

/** Reads a file's copies through, and says what is wrong with the first that is not whole. */
export type InspectOriginal = (sha256: string) => Promise<string | undefined>;

/** Every file that any version or sealed entry names, unless it was redacted. Gives their number. */
export async function checkOriginals(
  replayed: Replayed,
  inspect: InspectOriginal,
): Promise<number> {
  const seen = new Tally(replayed.scratch, 'originals');
  let count = 0;
  await replayed.each('original', versions, async ({ id, photographer, sha256, cover }) => {
    if (replayed.get(redactions.at(id))) return;
    for (const expected of [sha256, cover]) {
      if (expected === null || !seen.isFirst(expected)) continue;
      count += 1;
      const found = await inspect(expected);
      if (found === undefined) continue;
      const problem = `The ${expected === sha256 ? 'original' : 'cover'} of ${id} is lost or damaged.`;
      fail('original', problem, { account: photographer, expected, found });
    }
  });
  await replayed.each('original', sealedEntries, async (entry) => {
    for (const { sha256: expected } of blobsOf(entry)) {
      count += 1;
      const found = await inspect(expected);
      if (found === undefined) continue;
      const problem = `Entry ${entry.sequence} of the sealed feed ${entry.feed} is lost or damaged.`;
      fail('original', problem, { expected, found });
    }
  });
  return count;
}
