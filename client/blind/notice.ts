/**
 * Tells a mailbox that an epoch has left it out. The evaluator sends it when the authority sent no
 * letter, as one restored from a backup does not know whom it approved since. It is unsigned,
 * because the evaluator could stop serving a mailbox anyway.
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
