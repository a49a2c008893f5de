import { MetadataBlocks } from '../containers/container';
import type { PhotoFacts } from '../types';
import { readText } from './read-text';
import { readXmp } from './xmp';

export function readSidecar(bytes: Buffer): Pick<PhotoFacts, 'text' | 'warnings'> | undefined {
  const packet = asUtf8(bytes);
  if (!isXmp(packet)) return undefined;
  const blocks = new MetadataBlocks();
  blocks.add('xmp', packet);
  // A position in a sidecar is no matter: buyers never get the sidecar.
  const { text, warnings } = readText(blocks);
  return { text, warnings };
}

function isXmp(packet: Buffer): boolean {
  try {
    readXmp(packet);
    return /<([\w-]+:)?RDF[\s>]/.test(packet.toString('latin1'));
  } catch {
    return false;
  }
}

/** A file of its own may be UTF-16, as Windows editors save it. */
function asUtf8(bytes: Buffer): Buffer {
  const start = bytes.toString('hex', 0, 2);
  const units = Buffer.from(bytes.subarray(0, bytes.length & ~1));
  if (start === 'fffe' || start === '3c00') return Buffer.from(units.toString('utf16le'));
  if (start === 'feff' || start === '003c') return Buffer.from(units.swap16().toString('utf16le'));
  return bytes;
}
