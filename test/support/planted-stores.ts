import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Place } from './store-places';
import { writeLocalFile } from './store-suite';
import type { Stores } from '../../store';
import { createKeyFile } from '../../store/store-key';

export const MARKER = Buffer.from('a marker that only plain storage shows');
export const RECORD = 'profiles/pia';

/** Two key files for the enclosing test file. */
export function useStoreKeys(): [right: string, other: string] {
  const keys = mkdtempSync(join(tmpdir(), 'hps-keys-'));
  const files: [string, string] = [join(keys, 'right'), join(keys, 'other')];
  beforeAll(() => Promise.all(files.map(createKeyFile)));
  afterAll(() => rmSync(keys, { recursive: true }));
  return files;
}

export async function plant(store: Stores, dir: string) {
  const file = await writeLocalFile(dir, Buffer.concat([randomBytes(200_000), MARKER]));
  await store.putBlob(file);
  await store.putRecord(RECORD, MARKER);
  return file.sha256;
}

export async function markedKeys(place: Place) {
  const found: string[] = [];
  for (const key of await place.keys('')) {
    if ((await place.read(key))?.includes(MARKER)) found.push(key);
  }
  return found;
}
