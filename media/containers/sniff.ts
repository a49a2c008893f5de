import { emptyFile, unsupported } from '../refusals';
import type { PhotoFormat } from '../types';
import { startsWith } from './container';
import { FileWindow } from './file-window';

export const SNIFF_BYTES = 1024;
export const CAMERA_RAW = 'a camera raw file';

type Signature<T> = [at: number, text: string, meaning: T];

const RAW: Signature<string>[] = [
  [8, 'CR\x02\0', 'CR2'],
  [4, 'ftypcrx ', 'CR3'],
  [6, 'HEAPCCDR', 'CRW'],
  [0, 'FUJIFILMCCD-RAW', 'RAF'],
  [0, 'IIRO', 'ORF'],
  [0, 'IIRS', 'ORF'],
  [0, 'MMOR', 'ORF'],
  [0, 'IIU\0', 'RW2'],
  [0, '\0MRM', 'MRW'],
  [0, 'FOVb', 'X3F'],
];

const PHOTOS: Signature<PhotoFormat>[] = [
  [0, '\xff\xd8\xff', 'jpeg'],
  [0, '\x89PNG', 'png'],
  [0, 'II*\0', 'tiff'],
  [0, 'MM\0*', 'tiff'],
  [0, 'II+\0', 'tiff'],
  [0, 'MM\0+', 'tiff'],
  [8, 'WEBP', 'webp'],
];

const OTHERS: Signature<string>[] = [
  [0, 'GIF8', 'a GIF'],
  [0, '%PDF', 'a PDF'],
  [0, '%!PS', 'a PostScript file'],
  [0, '8BPS', 'a Photoshop document'],
  [0, 'PK\x03\x04', 'a ZIP archive'],
  [0, '\xff\x0a', 'a JPEG XL picture'],
  [4, 'JXL ', 'a JPEG XL picture'],
  [4, 'jP  ', 'a JPEG 2000 picture'],
  [4, 'ftyp', 'a video or sound recording'],
];

/** Goes by content alone, so that no decoder for any other format ever sees an upload. */
export function sniffFormat(head: Buffer): PhotoFormat {
  if (head.length === 0) throw emptyFile();

  const raw = match(head, RAW);
  if (raw) throw unsupported(`${CAMERA_RAW} (${raw})`);

  const format = match(head, PHOTOS) ?? heifFormat(head);
  if (format) return format;

  if (head.includes('<svg')) throw unsupported('an SVG drawing');
  if (startsWith(head, 'BM') && startsWith(head, '\0\0\0\0', 6)) throw unsupported('a BMP picture');
  throw unsupported(match(head, OTHERS) ?? 'not an image in a known format');
}

/** Whether a camera may have made it: a photo, a raw file or a video. ExifTool sees nothing else. */
export async function isCameraFile(path: string): Promise<boolean> {
  const head = await FileWindow.use(path, (file) => file.read(0, SNIFF_BYTES));
  return Boolean(match(head, RAW) ?? match(head, PHOTOS)) || startsWith(head, 'ftyp', 4);
}

function match<T>(head: Buffer, signatures: Signature<T>[]): T | undefined {
  return signatures.find(([at, text]) => startsWith(head, text, at))?.[2];
}

function heifFormat(head: Buffer): PhotoFormat | undefined {
  if (!startsWith(head, 'ftyp', 4)) return undefined;
  const brands = head.toString('latin1', 8, head.readUInt32BE(0)).match(/.{4}/gs) ?? [];
  if (brands.some((brand) => /avi[fs]/.test(brand))) return 'avif';
  if (brands.some((brand) => /hei[cxms]|hev[cx]|m[is]f1/.test(brand))) return 'heic';
  return undefined;
}
