import { randomBytes } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** One lower-case word, so that an index keeps it as it is. */
export const newMarker = (): string => `m${randomBytes(12).toString('hex')}`;

/** As it is, in hex, and in base64 at each of the three offsets at which it can begin. */
function spellingsOf(marker: string): string[] {
  const encoded = [0, 1, 2].flatMap((offset) => {
    const whole = Buffer.from(marker).subarray(offset, offset + marker.length - 3);
    const groups = whole.subarray(0, whole.length - (whole.length % 3));
    return [groups.toString('base64'), groups.toString('base64url')];
  });
  return [...new Set([marker, Buffer.from(marker).toString('hex'), ...encoded])];
}

/** The names of the markers that any of `contents` holds, however spelt. */
export async function markersIn(
  contents: AsyncIterable<Buffer> | Buffer[],
  markers: Record<string, string>,
): Promise<string[]> {
  const spellings = Object.entries(markers).flatMap(([name, marker]) =>
    spellingsOf(marker).map((spelling) => ({ name, spelling })),
  );
  const found = new Set<string>();
  for await (const bytes of contents) {
    for (const { name, spelling } of spellings) {
      if (!found.has(name) && bytes.includes(spelling)) found.add(name);
    }
  }
  return [...found].sort();
}

/** Every file under folders that are in use, where one may go between the listing and the reading. */
export async function* contentsOf(...folders: string[]): AsyncGenerator<Buffer> {
  for (const folder of folders) {
    for (const entry of (await readdir(folder, { withFileTypes: true }).catch(ifGone)) ?? []) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) yield* contentsOf(path);
      const bytes = entry.isFile() ? await readFile(path).catch(ifGone) : undefined;
      if (bytes) yield bytes;
    }
  }
}

function ifGone(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
  return undefined;
}
