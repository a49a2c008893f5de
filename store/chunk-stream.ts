import { Readable } from 'node:stream';

/**
 * A stream of `chunks` that calls `release` as soon as it is closed. `Readable.from` would wait for
 * a stalled source before closing, and never close an unread one.
 */
export function streamOf(chunks: AsyncIterator<Buffer>, release: () => void): Readable {
  return new Readable({
    read() {
      chunks.next().then(
        (next) => this.push(next.done ? null : next.value),
        (error: unknown) => this.destroy(error as Error),
      );
    },
    destroy(error, done) {
      release();
      done(error);
    },
  });
}
