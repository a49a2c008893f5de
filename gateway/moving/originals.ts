import { versions } from '../../chaincode/photos/tables';
import { keysOf } from '../../chaincode/runtime/table';
import type { LedgerFile } from '../../network/embedded/ledger-file';
import type { Asset } from '../../protocol/asset';
import { SetupError } from '../../protocol/setup-error';
import { plural } from '../../protocol/text';

const LISTED = 5;

export interface Originals {
  checked: number;
  lost: number;
}

/**
 * Asks `isKept` about every file that the ledger names.
 * @throws SetupError if any is lost, unless that is accepted.
 */
export async function checkOriginals(
  ledger: LedgerFile,
  isKept: (sha256: string) => Promise<boolean>,
  acceptsLost: boolean,
): Promise<Originals> {
  const found = { checked: 0, lost: 0 };
  const examples = new Set<string>();
  let done = new Set<string>();
  for (const [, json] of ledger.rows('photos', keysOf(versions))) {
    const asset = JSON.parse(json) as Asset;
    // An asset's versions are listed together, and mostly share their file.
    if (asset.version === 1) done = new Set();
    for (const sha256 of [asset.sha256, asset.cover]) {
      if (sha256 === null || done.has(sha256)) continue;
      done.add(sha256);
      found.checked += 1;
      if (await isKept(sha256)) continue;
      found.lost += 1;
      if (examples.size < LISTED) examples.add(asset.id);
    }
  }
  if (found.lost === 0 || acceptsLost) return found;
  throw new SetupError(
    `The store lacks a whole copy of ${plural(found.lost, 'original')}, such as that of ${[...examples].join(', ')}. Check --store. If they are lost for good, add --lost-originals accept.`,
  );
}
