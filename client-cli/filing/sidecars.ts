import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, parse } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Listing } from '../../client';
import { readSidecar } from '../../media';
import { LIMITS } from '../../protocol/limits';
import { isSidecar } from '../../support/clutter';
import { CommandError } from '../shared/exit';

/** A folder's listing is cached briefly: not read again for each file, yet a new sidecar is seen. */
const LISTING_LIFETIME_MS = 200;
const listings = new LRUCache<string, Promise<Map<string, string[]>>>({
  max: 100,
  ttl: LISTING_LIFETIME_MS,
});

function folded(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

async function listSidecars(folder: string): Promise<Map<string, string[]>> {
  const byStem = new Map<string, string[]>();
  for (const name of (await readdir(folder)).filter(isSidecar).sort()) {
    const stem = folded(parse(name).name);
    byStem.set(stem, [...(byStem.get(stem) ?? []), name]);
  }
  return byStem;
}

/** Whether a sidecar's name makes it that of `file`. */
export function describes(sidecar: string, file: string): boolean {
  const { dir, base, name } = parse(file);
  const own = parse(sidecar);
  return own.dir === dir && [base, name].map(folded).includes(folded(own.name));
}

/** NAME.jpg.xmp and then NAME.xmp, which the raw file of the same shot may share. */
export async function sidecarsOf(file: string): Promise<string[]> {
  const folder = dirname(file);
  let listing = listings.get(folder);
  if (!listing) listings.set(folder, (listing = listSidecars(folder)));
  const byStem = await listing;
  const { base, name } = parse(file);
  return [...new Set([base, name])].flatMap((stem) => {
    const names = byStem.get(folded(stem)) ?? [];
    const best = names.find((candidate) => parse(candidate).name === stem) ?? names[0];
    return best === undefined || best === base ? [] : [join(folder, best)];
  });
}

/** Fills in what the flags leave open. A sidecar may restrict use, so each must be readable. */
export async function withSidecars(
  file: string,
  flags: Listing,
): Promise<{ listing: Listing; warnings: string[] }> {
  const listing: Listing & Record<string, unknown> = { ...flags };
  const warnings: string[] = [];
  // A file that is missing is reported as that, and not as a fault of its folder or sidecar.
  await stat(file);
  for (const path of await sidecarsOf(file)) {
    const sidecar = (await isSmallFile(path)) && (await readSidecar(path));
    if (!sidecar) {
      const message = `The sidecar ${basename(path)} cannot be read as XMP, and it may restrict use. Mend it or remove it.`;
      throw new CommandError('invalid_input', message);
    }
    warnings.push(...sidecar.warnings.map((warning) => `${basename(path)}: ${warning}`));
    for (const [field, value] of Object.entries(sidecar.text)) {
      if (value !== null && value.length > 0) listing[field] ??= value;
    }
  }
  return { listing, warnings };
}

async function isSmallFile(path: string): Promise<boolean> {
  const facts = await stat(path);
  return facts.isFile() && facts.size <= LIMITS.sidecarBytes;
}
