import type { FileHandle } from 'node:fs/promises';
import { LIMITS, MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { fileTooLarge } from '../assets/receive-form';
import type { Part } from '../uploads/parts';

/** A client says nothing of a file's size beforehand, so the quota is asked as it grows. */
const VETTING_BYTES = 8 * MIB;
const MOST_EARLY_WRITES = 1024;

export interface Receiver {
  /** Some clients pay no heed to a refusal at the close, and a raw file need not be sent in vain. */
  vetStart(head: Buffer): unknown;
  vetSize(bytes: number): Promise<void>;
  /** Called once: for a file that was closed, one that cannot be whole, or one that was cut off. */
  end(how: 'closed' | 'cut' | { error: unknown }): Promise<void>;
}

/** A file that a camera has open. Its part counts only the bytes before the first gap. */
export class IncomingFile {
  /** By where each begins, the ends of writes that came before their turn. */
  private readonly early = new Map<number, number>();
  /** What to add to each offset. It is settled by the first write. */
  private shift: number | undefined;
  private vettedBytes = 0;
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly part: Part,
    private readonly file: FileHandle,
    private readonly appends: boolean,
    private readonly receiver: Receiver,
  ) {}

  get bytes(): number {
    return this.part.bytes;
  }

  async write(given: number, data: Buffer): Promise<void> {
    if (this.failure) throw this.failure.error;
    const { part } = this;
    // To append, some clients count from the file's start, and others from 0.
    this.shift ??= this.appends && given === 0 ? part.bytes : 0;
    const [offset, end] = [given + this.shift, given + this.shift + data.length];
    try {
      if (end > LIMITS.uploadBytes) throw fileTooLarge();
      if (this.early.size > MOST_EARLY_WRITES) throw hasGaps();
      if (offset === 0) this.receiver.vetStart(data);
      if (end > this.vettedBytes) {
        await this.receiver.vetSize(end);
        this.vettedBytes = end + VETTING_BYTES;
      }
      for (let written = 0; written < data.length;) {
        written += (await this.file.write(data, written, undefined, offset + written)).bytesWritten;
      }
    } catch (error) {
      this.failure = { error };
      throw error;
    }
    part.touchedAtMs = Date.now();
    if (offset > part.bytes) this.early.set(offset, end);
    else part.bytes = Math.max(part.bytes, end);
    for (let next; (next = this.early.get(part.bytes)) !== undefined; part.bytes = next) {
      this.early.delete(part.bytes);
    }
  }

  /** @throws RefusalError if the file is not taken. */
  close(): Promise<void> {
    const isWhole = [...this.early.values()].every((end) => end <= this.part.bytes);
    return this.end(this.failure ?? (isWhole ? 'closed' : { error: hasGaps() }));
  }

  abandon(): Promise<void> {
    return this.end(this.failure ?? 'cut');
  }

  private async end(how: Parameters<Receiver['end']>[0]): Promise<void> {
    const closing = this.file.truncate(this.part.bytes).finally(() => this.file.close());
    await this.receiver.end(
      await closing.then(
        () => how,
        (error: unknown) => ({ error }),
      ),
    );
  }
}

function hasGaps(): RefusalError {
  const detail = 'Part of the file is missing. Send it again from its start.';
  return new RefusalError('upload_incomplete', detail);
}
