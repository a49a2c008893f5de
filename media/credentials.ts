import type { Tag } from './exiftool';

export const CREDENTIAL_TAGS = ['-JUMDLabel', '-XMP-dcterms:Provenance'];

/** Whether a file has Content Credentials, inside it or by a link. Any change would break them. */
export function isSigned(tags: readonly Tag[]): boolean {
  return tags.some(
    ({ name, values }) =>
      name === 'Provenance' || (name === 'JUMDLabel' && values.join().startsWith('c2pa')),
  );
}
