import { Worker } from 'node:worker_threads';
import type { Photo } from './types';
import { damaged, tooHardToDecode } from './refusals';

/** Source text, not a file, so that it runs the same from TypeScript and from a build. */
const WORKER_SOURCE = `
  const { createReadStream } = require('node:fs');
  const { buffer: readAll } = require('node:stream/consumers');
  const { parentPort, workerData } = require('node:worker_threads');
  const { decoderPath, path, pictureBytes, width, height } = workerData;
  const decode = require(decoderPath);

  readAll(createReadStream(path, { end: pictureBytes - 1 })).then(async (buffer) => {
    // The decoder knows only some of the brands that a HEIC may start with.
    buffer.write('heic', 8);
    try {
      // A file may hold several pictures, and only this size has been checked against the limit.
      const pictures = await decode.all({ buffer });
      const picture = pictures.find((each) => each.width === width && each.height === height);
      const { data } = await picture.decode();
      parentPort.postMessage(data.buffer, [data.buffer]);
    } catch {
      parentPort.postMessage(null);
    }
  });
`;

/**
 * Decodes to upright RGBA in the photo's own colour space. The decoder is WebAssembly, which blocks
 * its thread and never gives memory back, so each picture gets a thread that ends with it.
 */
export async function decodeHeic(photo: Photo): Promise<Buffer> {
  const { path, pictureBytes, width, height } = photo;
  const worker = new Worker(WORKER_SOURCE, {
    eval: true,
    workerData: { decoderPath: require.resolve('heic-decode'), path, pictureBytes, width, height },
  });
  try {
    return await new Promise<Buffer>((resolve, reject) => {
      worker.once('message', (pixels: ArrayBuffer | null) => {
        if (pixels) resolve(Buffer.from(pixels));
        else reject(damaged('heic'));
      });
      // The decoder runs in a timer of its own, so its failures arrive as uncaught errors.
      worker.on('error', (error: NodeJS.ErrnoException) => {
        if (error.code !== undefined) reject(error);
        else reject(error.name === 'RangeError' ? tooHardToDecode() : damaged('heic'));
      });
    });
  } finally {
    await worker.terminate();
  }
}
