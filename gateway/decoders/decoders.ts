import { availableParallelism } from 'node:os';
import type { Attribution, Photo, Previews } from '../../media';
import { decodingBytes, EXIFTOOL_BYTES } from '../../media/memory';
import { tooHardToDecode, tooLargeToDecode } from '../../media/refusals';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { Decoder, DecoderCrash, type Job, type Jobs } from './decoder';
import { Turns } from './turns';

export const DEFAULT_DECODER_BYTES = 2048 * MIB;
export const LEAST_DECODER_BYTES = 768 * MIB;

/** A decoder at rest. One that has grown past this is replaced. */
const RESTING_BYTES = 160 * MIB;
const REST_MS = 60_000;

/** Decoders that are started as they are needed, and whose sizes add up to a budget at most. */
class Pool {
  private readonly resting = new Map<Decoder, NodeJS.Timeout>();
  private readonly all = new Set<Decoder>();
  private isClosed = false;

  constructor(readonly turns: Turns) {}

  run(account: string, job: Job): Promise<unknown> {
    return this.turns.take(account, job.limitBytes, async () => {
      if (this.isClosed) throw new RefusalError('unavailable', 'This gateway is stopping.');
      const decoder = this.wake() ?? new Decoder();
      this.all.add(decoder);
      try {
        const { usedBytes, mostBytes } = this.turns;
        const room = Math.floor((mostBytes - usedBytes) / RESTING_BYTES);
        await Promise.all([...this.resting.keys()].slice(room).map((spare) => this.stop(spare)));
        return await decoder.run(job);
      } finally {
        if (!decoder.isAlive || decoder.residentBytes > RESTING_BYTES) await this.stop(decoder);
        else this.resting.set(decoder, setTimeout(() => void this.stop(decoder), REST_MS).unref());
      }
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.all].map((decoder) => this.stop(decoder)));
  }

  private wake(): Decoder | undefined {
    const decoder = [...this.resting.keys()].findLast(({ isAlive }) => isAlive);
    if (decoder) this.unlist(decoder);
    return decoder;
  }

  private stop(decoder: Decoder): Promise<void> {
    this.unlist(decoder);
    this.all.delete(decoder);
    return decoder.stop();
  }

  private unlist(decoder: Decoder): void {
    clearTimeout(this.resting.get(decoder));
    this.resting.delete(decoder);
  }
}

/**
 * All that the gateway does with a file's content. Metadata has decoders of its own, since an upload
 * would otherwise wait behind somebody's large picture once for each of its steps.
 */
export class Decoders {
  private readonly metadata: Pool;
  private readonly pixels: Pool;

  constructor(budgetBytes = DEFAULT_DECODER_BYTES, cores = availableParallelism()) {
    const readerBytes = RESTING_BYTES + EXIFTOOL_BYTES;
    const readers = Math.max(1, Math.floor(Math.min(cores, budgetBytes / readerBytes) / 4));
    this.metadata = new Pool(new Turns(readers, readers * RESTING_BYTES));
    this.pixels = new Pool(new Turns(cores, budgetBytes - readers * readerBytes));
  }

  /** Reads or writes metadata, in `account`'s turn. */
  run<Name extends Exclude<keyof Jobs, 'renderPreviews' | 'stampEmbargo'>>(
    account: string,
    name: Name,
    ...args: Parameters<Jobs[Name]>
  ): ReturnType<Jobs[Name]> {
    const job = { name, args, limitBytes: RESTING_BYTES };
    return this.attempt(this.metadata, account, job) as ReturnType<Jobs[Name]>;
  }

  /** @throws RefusalError `too_large`, at once, for a photo that cannot fit. */
  async render(account: string, photo: Photo, attribution: Attribution): Promise<Previews> {
    const limitBytes = RESTING_BYTES + decodingBytes(photo);
    const { mostBytes } = this.pixels.turns;
    if (limitBytes > mostBytes) throw tooLargeToDecode(photo, limitBytes, mostBytes);
    const job: Job = { name: 'renderPreviews', args: [photo, attribution], limitBytes };
    return (await this.attempt(this.pixels, account, job)) as Previews;
  }

  stampEmbargo(account: string, ...args: Parameters<Jobs['stampEmbargo']>): Promise<Buffer> {
    const job: Job = { name: 'stampEmbargo', args, limitBytes: RESTING_BYTES };
    return this.attempt(this.pixels, account, job) as Promise<Buffer>;
  }

  async close(): Promise<void> {
    await Promise.all([this.metadata.close(), this.pixels.close()]);
  }

  /** A job that needed more than its estimate, or whose decoder was killed, runs again by itself. */
  private async attempt(pool: Pool, account: string, job: Job): Promise<unknown> {
    try {
      return await pool.run(account, job);
    } catch (error) {
      if (!(error instanceof DecoderCrash)) throw error;
    }
    const { mostBytes } = this.pixels.turns;
    try {
      return await this.pixels.run(account, { ...job, limitBytes: mostBytes });
    } catch (error) {
      throw error instanceof DecoderCrash ? tooHardToDecode() : error;
    }
  }
}
