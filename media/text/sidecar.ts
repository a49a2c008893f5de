import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withTempFolder } from '../../support/temp-folder';
import { decodeText } from '../../support/text';
import { readTags } from '../exiftool';
import type { FileText } from '../types';
import { TEXT_TAGS } from './fields';
import { damagedBlocks, readText } from './read-text';

/** What an `.xmp` file says, by the rules for XMP inside a photo; `undefined` if it is unreadable. */
export async function readSidecar(path: string): Promise<FileText | undefined> {
  const xml = decodeText(await readFile(path));
  const start = xml.search(/<([\w-]+:)?(xmpmeta|RDF)[\s>]/);
  if (start < 0 || !/<\/([\w-]+:)?RDF\s*>|<([\w-]+:)?RDF[^<]*\/>/.test(xml)) return undefined;
  const tags = await withTempFolder(async (folder) => {
    const packet = join(folder, 'packet.xmp');
    // After this header, ExifTool takes it for nothing but XMP.
    await writeFile(packet, `<?xpacket begin=""?>${xml.slice(start)}`);
    return readTags(packet, TEXT_TAGS);
  });
  // A position in a sidecar is no matter: buyers never get the sidecar.
  return tags && damagedBlocks(tags).length === 0 ? readText(tags) : undefined;
}
