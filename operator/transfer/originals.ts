import { redactions, sealedEntries, versions } from '../../chaincode/photos/tables';
import { keysOf } from '../../chaincode/runtime/table';
import type { LedgerFile } from '../../network/embedded/ledger-file';
import type { Asset } from '../../protocol/asset';
import { blobsOf, type SealedEntry } from '../../protocol/sealed';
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
  for (const [sha256, owner] of namedFiles(ledger)) {
    found.checked += 1;
    if (await isKept(sha256)) continue;
    found.lost += 1;
    if (examples.size < LISTED) examples.add(owner);
  }
  if (found.lost === 0 || acceptsLost) return found;
  throw new SetupError(
    `The store lacks a whole copy of ${plural(found.lost, 'original')}, such as that of ${[...examples].join(', ')}. Check --store. If they are lost for good, add --lost-originals accept.`,
  );
}

function* namedFiles(ledger: LedgerFile): Generator<[sha256: string, owner: string]> {
  let done = new Set<string>();
  let isRedacted = false;
  for (const [, json] of ledger.rows('photos', keysOf(versions))) {
    const asset = JSON.parse(json) as Asset;
    // An asset's versions are listed together, and mostly share their file.
    if (asset.version === 1) {
      done = new Set();
      isRedacted = ledger.get(redactions.at(asset.id)) !== undefined;
    }
    if (isRedacted) continue;
    for (const sha256 of [asset.sha256, asset.cover]) {
      if (sha256 === null || done.has(sha256)) continue;
      done.add(sha256);
      yield [sha256, asset.id];
    }
  }
  for (const [, json] of ledger.rows('photos', keysOf(sealedEntries))) {
    const entry = JSON.parse(json) as SealedEntry;
    for (const { sha256 } of blobsOf(entry)) yield [sha256, `the sealed feed ${entry.feed}`];
  }
}
