import type { Readable } from 'node:stream';

/**
 * A stream's chunks. If one takes longer than `silenceMs` to come, the stream fails with `error()`.
 * Unlike a socket's own timeout, this does not count the time that the reader takes.
 */
export async function* timedChunks(
  stream: Readable,
  silenceMs: number,
  error: () => Error,
): AsyncGenerator<Buffer> {
  const watch = (): NodeJS.Timeout => setTimeout(() => stream.destroy(error()), silenceMs);
  let timer = watch();
  try {
    for await (const chunk of stream) {
      clearTimeout(timer);
      yield chunk as Buffer;
      timer = watch();
    }
  } finally {
    clearTimeout(timer);
  }
}
