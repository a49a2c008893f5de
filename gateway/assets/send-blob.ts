import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Request, Response } from 'express';

export async function sendBlob(
  req: Request,
  res: Response,
  { sha256, bytes }: { sha256: string; bytes: number },
  stream: Readable,
): Promise<void> {
  res.set({
    'Content-Length': bytes,
    'Repr-Digest': `sha-256=:${Buffer.from(sha256, 'hex').toString('base64')}:`,
  });
  if (req.method === 'HEAD') {
    stream.destroy();
    res.end();
  } else {
    res.flushHeaders();
    await pipeline(stream, res);
  }
}
