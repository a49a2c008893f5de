import { type FileHandle, open } from 'node:fs/promises';
import { KIB } from '../../protocol/limits';

export const WINDOW_BYTES = 128 * KIB;
/** For a reader that is going through the file, to which each read costs more than its bytes. */
export const WIDE_WINDOW_BYTES = 512 * KIB;

/** Random access to a file of any size through one small buffer. For one reader at a time. */
export class FileWindow {
  private window = Buffer.alloc(WINDOW_BYTES);
  private start = 0;
  private end = 0;

  private constructor(
    private readonly file: FileHandle,
    readonly size: number,
  ) {}

  static async use<T>(path: string, work: (file: FileWindow) => Promise<T>): Promise<T> {
    const file = await open(path, 'r');
    try {
      return await work(new FileWindow(file, (await file.stat()).size));
    } finally {
      await file.close();
    }
  }

  /** At least `length` bytes from `offset`, unless the file ends first. Valid until the next call. */
  async peek(offset: number, length: number, windowBytes = WINDOW_BYTES): Promise<Buffer> {
    if (offset >= this.size) return Buffer.alloc(0);
    if (offset < this.start || Math.min(offset + length, this.size) > this.end) {
      if (this.window.length < windowBytes) this.window = Buffer.allocUnsafe(windowBytes);
      const { bytesRead } = await this.file.read(this.window, 0, windowBytes, offset);
      this.start = offset;
      this.end = offset + bytesRead;
    }
    return this.window.subarray(offset - this.start, this.end - this.start);
  }

  /** A copy of `length` bytes from `offset`, or of as many as there are. */
  async read(offset: number, length: number): Promise<Buffer> {
    if (length <= WINDOW_BYTES || offset >= this.size) {
      return Buffer.from((await this.peek(offset, length)).subarray(0, length));
    }
    const bytes = Buffer.alloc(Math.min(length, this.size - offset));
    await this.file.read(bytes, 0, bytes.length, offset);
    return bytes;
  }
}
