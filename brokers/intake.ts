import type { IncomingMessage } from 'node:http';
import { checked } from '../client/connection';
import { BLIND_LIMITS } from '../confidential/blind/limits';
import { RECIPIENT_HEADER } from '../confidential/blind/messages';
import { damaged } from '../confidential/errors';
import { RefusalError } from '../protocol/refusals';
import { ShortId } from '../protocol/scalars';

const LENGTH_BYTES = 4;

export interface Posted {
  message: Buffer;
  file: AsyncIterable<Buffer>;
}

/** `use` may leave the file unread, and its sender still gets the answer. */
export async function withPosted<T>(
  req: IncomingMessage,
  use: (posted: Posted) => Promise<T>,
): Promise<T> {
  const chunks = req.iterator({ destroyOnReturn: false }) as AsyncIterableIterator<Buffer>;
  let held = Buffer.alloc(0);

  async function take(length: number): Promise<Buffer> {
    const parts: Buffer[] = [held];
    for (let bytes = held.length; bytes < length;) {
      const next = await chunks.next();
      if (next.done) throw damaged('The message', 'it was cut short');
      parts.push(next.value);
      bytes += next.value.length;
    }
    const all = Buffer.concat(parts);
    held = all.subarray(length);
    return all.subarray(0, length);
  }

  async function* file(): AsyncGenerator<Buffer> {
    yield held;
    yield* chunks;
  }

  try {
    const length = (await take(LENGTH_BYTES)).readUInt32BE();
    if (length > BLIND_LIMITS.messageBytes) {
      throw new RefusalError(
        'too_large',
        `A message is at most ${BLIND_LIMITS.messageBytes} bytes.`,
      );
    }
    return await use({ message: await take(length), file: file() });
  } finally {
    await chunks.return?.();
    req.resume();
  }
}

export function recipientOf({ headers }: IncomingMessage): string {
  return checked(
    ShortId,
    headers[RECIPIENT_HEADER.toLowerCase()],
    `The header ${RECIPIENT_HEADER}`,
  );
}
