import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** One lower-case word, so that an index keeps it as it is. */
export const newMarker = (): string => `m${randomBytes(12).toString('hex')}`;

/** As it is, in hex, and in base64 at each of the three offsets at which it can begin. */
export function spellingsOf(marker: string): string[] {
  const encoded = [0, 1, 2].flatMap((offset) => {
    const whole = Buffer.from(marker).subarray(offset, offset + marker.length - 3);
    const groups = whole.subarray(0, whole.length - (whole.length % 3));
    return [groups.toString('base64'), groups.toString('base64url')];
  });
  return [...new Set([marker, Buffer.from(marker).toString('hex'), ...encoded])];
}

/** The names of the markers that any of `contents` holds, however spelt. */
export function markersIn(contents: Iterable<Buffer>, markers: Record<string, string>): string[] {
  const found = new Set<string>();
  for (const bytes of contents) {
    for (const [name, marker] of Object.entries(markers)) {
      if (spellingsOf(marker).some((spelling) => bytes.includes(spelling))) found.add(name);
    }
  }
  return [...found].sort();
}

/** Every file under folders that are in use, where one may go between the listing and the reading. */
export function* contentsOf(...folders: string[]): Generator<Buffer> {
  for (const folder of folders) {
    for (const entry of unlessGone(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) yield* contentsOf(path);
      const bytes = entry.isFile() ? unlessGone(() => readFileSync(path)) : undefined;
      if (bytes) yield bytes;
    }
  }
}

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
