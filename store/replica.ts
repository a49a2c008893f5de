import type { Logger } from 'pino';
import type { StoreHealth, StoreRole } from '../protocol/http/store';
import { RefusalError } from '../protocol/refusals';
import { messageOf } from '../support/errors';
import { FailureLog } from '../support/failure-log';
import { type Backend, type Source, StoreBusyError, StoreDownError, UNFILLED } from './backend';
import { streamOf } from './chunk-stream';
import type { Coverage } from './key-check';
import type { KeyedBackend } from './keyed-backend';

/** Each gateway that finds a store empty leaves one note, so there are few. */
const MAX_UNFILLED_NOTES = 100;

/** What a caller is told. The cause, which names the store, goes to the log. */
export function storeUnavailable(): RefusalError {
  return new RefusalError(
    'unavailable',
    'The gateway cannot use its object store just now. Try again shortly.',
  );
}

/** What was to be stored could not be read, which is no fault of the store that was to take it. */
export class SourceError extends Error {
  override readonly name = 'SourceError';
}

/** A backend in its role, with what this gateway last saw of it. */
export class Replica {
  /** How often it has gone down, or been too busy to answer. */
  outages = 0;
  /** Whether it began empty, and has yet to get all that the other store has. */
  isFilling = false;
  private hasBeenUp = false;
  private state: 'new' | 'up' | 'down' | 'closed' = 'new';
  private downReason = '';
  private refusesWrites = false;
  private readonly failures: FailureLog;
  private preparing: Promise<void> | undefined;

  constructor(
    readonly role: StoreRole,
    private readonly backend: KeyedBackend,
    private readonly log: Logger,
    private readonly isOneOfTwo: boolean,
  ) {
    this.failures = new FailureLog(log);
  }

  get label(): string {
    return this.backend.label;
  }

  get coverage(): Coverage | undefined {
    return this.backend.coverage;
  }

  get isUp(): boolean {
    return this.state === 'up';
  }

  get health(): StoreHealth {
    const whenWritable = this.isFilling ? 'filling' : 'up';
    const whenUp = this.refusesWrites ? 'read-only' : whenWritable;
    return { role: this.role, status: this.isUp ? whenUp : 'down' };
  }

  /** Callers share one attempt, so that a hung store holds one connection. */
  prepare(): Promise<void> {
    this.preparing ??= this.backend
      .prepare()
      .then(async (wasEmpty) => {
        await this.noteEmptiness(wasEmpty);
        this.hasBeenUp = true;
        if (this.state === 'down') this.log.info(`the ${this.role} store is back`);
        if (this.state !== 'closed') this.state = 'up';
      })
      .finally(() => (this.preparing = undefined));
    return this.preparing;
  }

  /** Notices that the store has gone, come back, been emptied or lost its format or changed key. */
  async probe(): Promise<void> {
    try {
      if (this.isUp) await this.noteEmptiness(await this.backend.recheck());
      else await this.prepare();
    } catch (error) {
      this.markDown(error);
    }
  }

  unfilledNotes(): Promise<string[]> {
    return this.use((backend) => backend.list(UNFILLED, '', MAX_UNFILLED_NOTES));
  }

  /** Removes the notes that were there when the filling began. */
  async markFilled(notes: string[]): Promise<void> {
    for (const note of notes) await this.change((backend) => backend.remove(note));
    this.isFilling = (await this.unfilledNotes()).length > 0;
  }

  /** A store that is down is prepared first, so nothing is used with its format unchecked. */
  async use<T>(work: (backend: KeyedBackend) => Promise<T>): Promise<T> {
    try {
      if (!this.isUp) await this.prepare();
      return await work(this.backend);
    } catch (error) {
      this.noteFailure(error);
      throw error;
    }
  }

  write(key: string, value: Uint8Array): Promise<void> {
    return this.change((backend) => backend.write(key, value));
  }

  /** @throws SourceError, with the source's own error as its cause, if the source is at fault. */
  writeFrom(key: string, source: Source): Promise<void> {
    let fault: SourceError | undefined;
    const open: Source['open'] = () => {
      const stream = source.open();
      async function* chunks(): AsyncGenerator<Buffer> {
        try {
          yield* exactly(source.bytes, stream);
        } catch (cause) {
          // Once the store has given up and closed the stream, an error is only an echo of that.
          if (!watched.destroyed) fault = new SourceError('The source failed', { cause });
          throw cause;
        }
      }
      const watched = streamOf(chunks(), () => stream.destroy());
      return watched;
    };
    return this.change((backend) =>
      backend.writeFrom(key, { ...source, open }).catch((error: unknown) => {
        throw fault ?? error;
      }),
    );
  }

  /** For failures outside `use`, such as that of a stream which it opened. */
  noteFailure(error: unknown): void {
    if (error instanceof SourceError) return;
    if (error instanceof StoreBusyError && this.isUp) {
      this.outages++;
      this.log.warn({ reason: error.message }, `the ${this.role} store is too busy`);
    } else if (this.gaveNoAnswer(error)) this.markDown(error);
    else this.failures.failed(`the ${this.role} store`, error);
  }

  /** Whether a failure is the store's, and says nothing of the object that was asked for. */
  gaveNoAnswer(error: unknown): boolean {
    return error instanceof StoreDownError || !this.isUp;
  }

  markDown(error: unknown): void {
    const reason = messageOf(error);
    if (this.state === 'closed' || (this.state === 'down' && reason === this.downReason)) return;
    this.state = 'down';
    this.downReason = reason;
    this.outages++;
    this.log.warn({ reason }, `the ${this.role} store is down`);
  }

  close(): void {
    this.state = 'closed';
    this.backend.close();
  }

  /** Another gateway may have found the store empty first, so its notes are what counts. */
  private async noteEmptiness(wasEmpty: boolean): Promise<void> {
    if (wasEmpty && this.hasBeenUp) {
      this.log.warn(`the ${this.role} store has been emptied; run "admin store check"`);
    }
    if (this.isOneOfTwo) this.isFilling = (await this.backend.list(UNFILLED, '', 1)).length > 0;
  }

  private async change(work: (backend: Backend) => Promise<void>): Promise<void> {
    try {
      await this.use(work);
      this.refusesWrites = false;
      this.failures.succeeded(`the ${this.role} store`);
    } catch (error) {
      const isRefusal = !(error instanceof SourceError || error instanceof StoreBusyError);
      if (isRefusal) this.refusesWrites = this.isUp;
      throw error;
    }
  }
}

/** S3 keeps an object once it has the promised length, so the last of it waits for the end. */
async function* exactly(bytes: number, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let seen = 0;
  let last: Buffer | undefined;
  for await (const chunk of chunks) {
    seen += chunk.length;
    if (seen < bytes) yield chunk;
    else last = chunk;
  }
  if (seen !== bytes) throw new Error(`Expected ${bytes} bytes to store, and found ${seen}`);
  if (last) yield last;
}
