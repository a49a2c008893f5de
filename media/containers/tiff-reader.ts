import type { FileWindow } from './file-window';
import { bytesPerValue } from './tiff-fields';

const MAX_ENTRIES = 1000;

/** Where a field's value lies in the file. */
export interface Entry {
  type: number;
  offset: number;
  bytes: number;
}

export interface Directory {
  entries: Map<number, Entry>;
  /** Zero if this is the last. */
  nextOffset: number;
}

/** Reads the directories of a TIFF or BigTIFF, which may lie anywhere in the file. */
export class TiffReader {
  private readonly littleEndian: boolean;
  readonly firstOffset: number;
  private readonly offsetBytes: number;

  /** `header` is the first 16 bytes of `file`. */
  constructor(
    readonly file: Pick<FileWindow, 'size' | 'read'>,
    header: Buffer,
  ) {
    this.littleEndian = header.toString('latin1', 0, 2) === 'II';
    this.offsetBytes = this.uint(header, 2, 2) === 43 ? 8 : 4;
    this.firstOffset = this.uint(header, this.offsetBytes, this.offsetBytes);
  }

  /** Undefined if there is no whole directory at `offset`. */
  async directory(offset: number): Promise<Directory | undefined> {
    const { offsetBytes } = this;
    const countBytes = offsetBytes === 8 ? 8 : 2;
    const entryBytes = 4 + 2 * offsetBytes;
    if (offset < 8 || offset + countBytes > this.file.size) return undefined;

    const count = this.uint(await this.file.read(offset, countBytes), 0, countBytes);
    const start = offset + countBytes;
    const length = count * entryBytes + offsetBytes;
    if (count > MAX_ENTRIES || start + length > this.file.size) return undefined;

    const table = await this.file.read(start, length);
    const entries = new Map<number, Entry>();
    for (let at = 0; at < count * entryBytes; at += entryBytes) {
      const type = this.uint(table, at + 2, 2);
      const bytes = this.uint(table, at + 4, offsetBytes) * bytesPerValue(type);
      const slot = at + 4 + offsetBytes;
      const valueOffset = bytes <= offsetBytes ? start + slot : this.uint(table, slot, offsetBytes);
      entries.set(this.uint(table, at, 2), { type, bytes, offset: valueOffset });
    }
    return { entries, nextOffset: this.uint(table, count * entryBytes, offsetBytes) };
  }

  /** The last `maxCount` whole numbers of a field. */
  async numbers(directory: Directory, tag: number, maxCount: number): Promise<number[]> {
    const entry = directory.entries.get(tag);
    if (!entry) return [];
    const width = bytesPerValue(entry.type);
    const length = Math.min(entry.bytes, maxCount * width);
    const bytes = await this.file.read(entry.offset + entry.bytes - length, length);
    const count = Math.floor(bytes.length / width);
    return Array.from({ length: count }, (_, index) => this.uint(bytes, index * width, width));
  }

  /** The last number of a field, which for most is the only one. */
  async number(directory: Directory, tag: number): Promise<number> {
    return (await this.numbers(directory, tag, 1))[0] ?? 0;
  }

  private uint(bytes: Buffer, at: number, width: number): number {
    if (width === 8) {
      return Number(this.littleEndian ? bytes.readBigUInt64LE(at) : bytes.readBigUInt64BE(at));
    }
    return this.littleEndian ? bytes.readUIntLE(at, width) : bytes.readUIntBE(at, width);
  }
}
