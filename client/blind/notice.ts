/**
 * The evaluator's word, in the place of a letter, that an epoch has left a mailbox out. An authority
 * that came back from a backup cannot write to those it had approved since. It is unsigned, as the
 * evaluator could stop serving a mailbox anyway.
 */
import { Fields, type Format, magicOf, uint32 } from '../../confidential/bytes';

const FORMAT: Format = { letters: 'HPBN', version: 1 };

export function writeNotice(epoch: number): Buffer {
  return Buffer.concat([magicOf(FORMAT), uint32(epoch)]);
}

/** `undefined` for a letter, which is far longer. */
export function epochOfNotice(bytes: Buffer): number | undefined {
  if (bytes.length !== writeNotice(0).length) return undefined;
  return new Fields(bytes, "The evaluator's notice").magic(FORMAT).uint32();
}
