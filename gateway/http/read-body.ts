import { promisify } from 'node:util';
import type { Request, RequestHandler, Response } from 'express';
import { RefusalError } from '../../protocol/refusals';

/**
 * Runs a body parser. The parsers miss a hang-up that came before them: multer would wait for ever,
 * and Express's would report that the request had no body.
 */
export async function readBody(parser: RequestHandler, req: Request, res: Response): Promise<void> {
  if (!req.socket.readable) {
    throw new RefusalError('upload_incomplete', 'The request was cut off. Nothing was done.');
  }
  await promisify(parser)(req, res);
}
