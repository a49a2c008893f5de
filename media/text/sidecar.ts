import { decodeText } from '../../support/text';
import { MetadataBlocks } from '../containers/container';
import type { PhotoFacts } from '../types';
import { readText } from './read-text';
import { readXmp } from './xmp';

export function readSidecar(bytes: Buffer): Pick<PhotoFacts, 'text' | 'warnings'> | undefined {
  const packet = Buffer.from(decodeText(bytes));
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
