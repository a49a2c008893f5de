import type { Sidecar, Upload } from '../../protocol/http/replies';
import { exchange } from '../api/read';
import { Refusal } from '../api/refusal';

export interface Dropped {
  file: File;
  /** With its folders, since two cards may both have an IMG_0001. */
  path: string;
}

export const isSidecar = ({ path }: Dropped): boolean => /\.xmp$/i.test(path);

const folded = (path: string): string => path.normalize('NFC').toLowerCase();

/** By path, whatever its letter case. */
export type Sidecars = ReadonlyMap<string, Dropped>;

export function byPath(sidecars: Dropped[]): Sidecars {
  return new Map(sidecars.map((one) => [folded(one.path), one]));
}

/** NAME.xmp and then NAME.jpg.xmp, which wins over it, since the raw file may share the first. */
export function sidecarsOf({ path }: Dropped, all: Sidecars): Dropped[] {
  const stems = new Set([path.replace(/\.[^./]*$/, ''), path]);
  return [...stems].flatMap((stem) => all.get(folded(`${stem}.xmp`)) ?? []);
}

/** Those of `all` that belong to none of the pictures. */
export function spareSidecars(pictures: Dropped[], all: Sidecars): Dropped[] {
  const used = new Set(pictures.flatMap((picture) => sidecarsOf(picture, all)));
  return [...all.values()].filter((one) => !used.has(one));
}

/** A sidecar wins over the file's own text. It may restrict use, so each must be readable. */
export async function withSidecars(upload: Upload, sidecars: Dropped[]): Promise<Upload> {
  const merged = { ...upload, text: { ...upload.text }, warnings: [...upload.warnings] };
  for (const { file } of sidecars) {
    const body = new FormData();
    body.append('file', file);
    const { text, warnings } = await exchange<Sidecar>('/v1/sidecars', {
      method: 'POST',
      body,
    }).catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.code !== 'invalid_input') throw error;
      const message = `Its sidecar ${file.name} cannot be read, and may restrict use. Mend it, and add it again.`;
      throw new Refusal(error.code, message, error.problem);
    });
    const given = Object.entries(text).filter(([, value]) => value !== null && value.length > 0);
    Object.assign(merged.text, Object.fromEntries(given));
    merged.warnings.push(...warnings.map((warning) => `${file.name}: ${warning}`));
  }
  return merged;
}
