import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Request, Response } from 'express';
import { RefusalError } from '../../protocol/refusals';

interface ByteRange {
  start: number;
  /** The last byte. */
  end: number;
}

/** Sends a file whose ETag is its SHA-256, or the one range of it that is asked for. */
export async function sendBlob(
  req: Request,
  res: Response,
  { sha256, bytes }: { sha256: string; bytes: number },
  stream: Readable,
): Promise<void> {
  try {
    const etag = `"${sha256}"`;
    const range = (req.get('If-Range') ?? etag) === etag ? rangeOf(req, res, bytes) : undefined;
    res.set({
      ETag: etag,
      'Accept-Ranges': 'bytes',
      'Repr-Digest': `sha-256=:${Buffer.from(sha256, 'hex').toString('base64')}:`,
    });
    if (req.fresh) {
      res.status(304).end();
      return;
    }
    if (range) res.status(206).set('Content-Range', `bytes ${range.start}-${range.end}/${bytes}`);
    res.set('Content-Length', String(range ? range.end - range.start + 1 : bytes));
    if (req.method === 'HEAD') {
      res.end();
      return;
    }
    res.flushHeaders();
    await pipeline(range ? within(range, stream) : stream, res);
  } finally {
    stream.destroy();
  }
}

/** Several ranges, or a header that cannot be read, get the whole file, as HTTP allows. */
function rangeOf(req: Request, res: Response, bytes: number): ByteRange | undefined {
  const ranges = req.range(bytes, { combine: true });
  if (ranges === -1) {
    res.set('Content-Range', `bytes */${bytes}`).removeHeader('Content-Disposition');
    throw new RefusalError('range_not_satisfiable', `The file has only ${bytes} bytes.`);
  }
  const isOne = typeof ranges === 'object' && ranges.type === 'bytes' && ranges.length === 1;
  return isOne ? ranges[0] : undefined;
}

/** Damage shows only at a file's end, so the last part of the range waits until all has been read. */
async function* within({ start, end }: ByteRange, chunks: Readable): AsyncGenerator<Buffer> {
  let withheld: Buffer | undefined;
  let at = 0;
  for await (const chunk of chunks as AsyncIterable<Buffer>) {
    const part = chunk.subarray(Math.max(start - at, 0), Math.max(end + 1 - at, 0));
    at += chunk.length;
    if (part.length === 0) continue;
    if (withheld) yield withheld;
    withheld = part;
  }
  if (withheld) yield withheld;
}
