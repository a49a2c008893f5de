import { truncated } from '../refusals';
import type { Container } from './container';
import type { FileWindow } from './file-window';

const RIFF_HEADER_BYTES = 8;

export async function walkWebp(file: FileWindow): Promise<Container> {
  const header = await file.read(0, RIFF_HEADER_BYTES);
  if (RIFF_HEADER_BYTES + header.readUInt32LE(4) > file.size) throw truncated('webp');
  return {};
}
