/**
 * A feed's entries in one file:
 *
 *     "HPSP" 1 | feed id | for each entry: sequence, two lengths, header, body | 12 zero bytes
 *
 * Numbers take four bytes. A body that the packer did not have has the length 0.
 */
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { Fields, type Format, magicOf, uint32 } from '../../confidential/bytes';
import { damaged } from '../../confidential/errors';
import { SHORT_ID_LENGTH } from '../../protocol/hashing';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { SEALED_LIMITS } from '../../protocol/sealed';
import { writeChunks } from '../confidential/write-chunks';
import { lendChunks } from '../../support/file-chunks';
import { writeWholeFile } from '../../support/durable-file';
import type { LocalCache } from './local-cache';
import type { Source } from './source';

const FORMAT: Format = { letters: 'HPSP', version: 1 };
const START_BYTES = magicOf(FORMAT).length + SHORT_ID_LENGTH;
const NUMBERS_BYTES = 12;

export interface Packed {
  entries: number;
  /** Publications whose files this device does not have. */
  withoutFile: number;
  /** Give it as `after` to pack only what follows. */
  cursor: number;
}

export async function writePack(
  cache: LocalCache,
  path: string,
  { after = 0, overwrite }: { after?: number | undefined; overwrite?: boolean | undefined },
): Promise<Packed> {
  const packed = { entries: 0, withoutFile: 0, cursor: after };
  async function* chunks(): AsyncGenerator<Buffer> {
    yield Buffer.concat([magicOf(FORMAT), Buffer.from(cache.id)]);
    for (const sequence of await cache.sequences()) {
      const header = sequence > after && (await cache.header(sequence));
      if (!header) continue;
      const body = header.body && cache.bodies.has(header.body) ? header.body : undefined;
      yield Buffer.concat([sequence, header.bytes.length, body?.bytes ?? 0].map(uint32));
      yield header.bytes;
      if (body) yield* lendChunks(cache.bodies.pathOf(body));
      else if (header.body) packed.withoutFile += 1;
      packed.entries += 1;
      packed.cursor = sequence;
    }
    yield Buffer.alloc(NUMBERS_BYTES);
  }
  await writeWholeFile(path, (file) => writeChunks(file, chunks()).then(() => undefined), {
    overwrite,
  });
  return packed;
}

interface Placed {
  sequence: number;
  at: number;
  headerBytes: number;
  bodyBytes: number;
}

export async function packSource(path: string, cache: LocalCache): Promise<Source> {
  const placed = await indexOf(path, cache);
  const bySequence = new Map(placed.map((entry) => [entry.sequence, entry]));

  function part(sequence: number, which: 'header' | 'body'): AsyncIterable<Buffer> {
    const { at = 0, headerBytes = 0, bodyBytes = 0 } = bySequence.get(sequence) ?? {};
    const [start, bytes] = which === 'header' ? [at, headerBytes] : [at + headerBytes, bodyBytes];
    if (bytes === 0) throw new RefusalError('not_found', `${path} does not hold it.`);
    return createReadStream(path, { start, end: start + bytes - 1, highWaterMark: MIB });
  }

  return {
    label: path,
    isBroker: false,
    list({ after }) {
      const first = placed.findIndex(({ sequence }) => sequence > after);
      const items = first < 0 ? [] : placed.slice(first).map(({ sequence }) => sequence);
      return Promise.resolve({ items, cursor: items.at(-1) ?? after, more: false });
    },
    header: async (sequence) => buffer(part(sequence, 'header')),
    body: async (sequence, keep) => keep(part(sequence, 'body')),
  };
}

async function indexOf(path: string, cache: LocalCache): Promise<Placed[]> {
  const file = await open(path, 'r');
  async function fieldsAt(position: number, length: number): Promise<Fields> {
    const { buffer: bytes, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
    return new Fields(bytes.subarray(0, bytesRead), path);
  }
  try {
    if (!(await file.stat()).isFile()) {
      throw new RefusalError('invalid_input', `${path} is not a file that "sealed pack" wrote.`);
    }
    const id = (await fieldsAt(0, START_BYTES)).magic(FORMAT).take(SHORT_ID_LENGTH).toString();
    if (id !== cache.id) throw damaged(path, `it holds another feed than ${cache.title}`);
    const placed: Placed[] = [];
    for (let at = START_BYTES; ;) {
      const fields = await fieldsAt(at, NUMBERS_BYTES);
      const [sequence, headerBytes, bodyBytes] = [
        fields.uint32(),
        fields.uint32(),
        fields.uint32(),
      ];
      at += NUMBERS_BYTES;
      if (sequence === 0 && at === (await file.stat()).size) return placed;
      if (sequence === 0 || headerBytes === 0 || headerBytes > SEALED_LIMITS.headerBytes) {
        throw damaged(path);
      }
      placed.push({ sequence, at, headerBytes, bodyBytes });
      at += headerBytes + bodyBytes;
    }
  } finally {
    await file.close();
  }
}
