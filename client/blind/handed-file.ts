/** Small files that one party gives another: cards, charters and requests. */
import { readFile, stat } from 'node:fs/promises';
import type { z } from 'zod';
import { ConfidentialError } from '../../confidential/errors';
import { KIB } from '../../protocol/limits';
import { parseJson } from '../../protocol/parse';
import { RefusalError } from '../../protocol/refusals';
import { decodeText } from '../../support/text';
import { isFromNewerVersion } from '../records';

const MAX_BYTES = 64 * KIB;

/** `what` says what it should be, such as "a request". */
export async function readHandedFile(path: string, what: string): Promise<Buffer> {
  const file = await stat(path);
  if (file.isFile() && file.size <= MAX_BYTES) return readFile(path);
  throw new RefusalError('invalid_input', `${path} is not ${what}.`);
}

export async function readHandedRecord<T>(
  path: string,
  schema: z.ZodType<T>,
  what: string,
): Promise<T> {
  // Some editors and mail programs add a byte-order mark.
  const json = decodeText(await readHandedFile(path, what));
  if (isFromNewerVersion(json)) {
    const message = `${path} was written by a newer hyperpubsub. Upgrade to use it.`;
    throw new ConfidentialError('newer_format', message);
  }
  const record = parseJson(schema, json, 'It');
  if (record.ok) return record.value;
  throw new RefusalError('invalid_input', `${path} is not ${what}. ${record.refusal.detail}`);
}
