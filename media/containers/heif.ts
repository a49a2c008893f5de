import { truncated } from '../refusals';
import type { Container } from './container';
import type { FileWindow } from './file-window';

const MAX_BOXES = 1000;
const PICTURE_BOXES = ['ftyp', 'meta', 'mdat', 'moov'];

/** Finds where the picture's boxes end, since phones append other data, such as a video. */
export async function walkHeif(file: FileWindow, format: 'avif' | 'heic'): Promise<Container> {
  let end = 0;
  for (let offset = 0, count = 0; count < MAX_BOXES; count++) {
    const header = await file.read(offset, 16);
    if (header.length < 8) break;
    const length = boxLength(header, file.size - offset);
    if (length < 8) break;
    offset += length;
    if (!PICTURE_BOXES.includes(header.toString('latin1', 4, 8))) continue;
    if (offset > file.size) throw truncated(format);
    end = offset;
  }
  return { pictureBytes: end };
}

function boxLength(header: Buffer, remainingBytes: number): number {
  const length = header.readUInt32BE(0);
  if (length === 0) return remainingBytes;
  if (length !== 1) return length;
  return header.length < 16 ? Infinity : Number(header.readBigUInt64BE(8));
}
