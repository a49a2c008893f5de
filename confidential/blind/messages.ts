/**
 * What is posted to a broker: a length and a signed message, and then the file whose hash the
 * message names. So a stranger is refused before anything large is read.
 */
import { z } from 'zod';
import { RefusalError } from '../../protocol/refusals';
import { Count, Sha256, ShortId, Version, wholeNumber } from '../../protocol/scalars';
import { fingerprintOf } from '../../protocol/sealed';
import { Fields, framed, readJson } from '../bytes';
import type { Identity } from '../identity';
import { seal, unseal } from '../seal';
import { type BlindCharter, Role } from './charter';
import { BLIND_LIMITS } from './limits';

export const PATHS = {
  status: '/v1/blind/status',
  orders: '/v1/blind/orders',
  letter: '/v1/blind/letter',
  publications: '/v1/blind/publications',
  stream: '/v1/blind/stream',
  entries: '/v1/blind/entries',
} as const;

/** Whose letter or entries are wanted. It is not in the path, since proxies log that. */
export const RECIPIENT_HEADER = 'Blind-Recipient';

/** From the authority: to hold an epoch's part, or, for the matcher, to start that epoch. */
export const Order = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('hold'),
    epoch: Version,
    part: z.object({ sha256: Sha256, bytes: wholeNumber(1, BLIND_LIMITS.partBytes) }),
  }),
  z.object({ type: z.literal('start'), epoch: Version }),
]);
export type Order = z.infer<typeof Order>;

/** From one broker to the next, in order. Without a header, it starts its epoch. */
export interface Relayed {
  sequence: number;
  epoch: number;
  header: Buffer;
  hits: Buffer;
  /** When the matcher took the publication, in milliseconds since 1970. */
  receivedAtMs?: number | undefined;
  /**
   * A broker's disk has lost the file. The message is passed on without it, so that readers are
   * told.
   */
  isFileLost?: true | undefined;
}
const Numbering = z.object({
  sequence: Version,
  epoch: Version,
  receivedAtMs: z.int().optional(),
  isFileLost: z.literal(true).optional(),
});

export const BrokerStatus = z.object({
  role: Role,
  fingerprint: ShortId,
  /** The fingerprint of the authority that it serves. */
  authority: ShortId,
  epoch: Count,
  /** The number of the last message that it has stored. */
  sequence: Count,
  /** The latest epoch whose part it has, started or not. */
  held: Count,
  /** Messages that the next broker has not yet taken. */
  waiting: Count,
  /** Why it has not. */
  fault: z.string().nullable(),
});
export type BrokerStatus = z.infer<typeof BrokerStatus>;

export const LetterReply = z.object({ letter: z.base64() });
export const PublishReply = z.object({ created: z.boolean() });
export const EntryReply = z.object({
  /** The position of the mailbox's last entry. */
  last: Count,
  entry: z.object({ type: z.enum(['letter', 'publication']), content: z.base64() }).nullable(),
});
export type EntryReply = z.infer<typeof EntryReply>;

export function writeRelayed(message: Relayed): Buffer {
  const { sequence, epoch, receivedAtMs, isFileLost, header, hits } = message;
  return framed(JSON.stringify({ sequence, epoch, receivedAtMs, isFileLost }), header, hits);
}

export function readRelayed(bytes: Buffer): Relayed {
  const fields = new Fields(bytes, 'The message');
  const numbering = readJson(Numbering, fields.framed(), 'The message');
  const [header, hits] = [fields.framed(), fields.framed()];
  fields.end();
  return { ...numbering, header, hits };
}

type Party = Role | 'authority';

function purposeOf({ authority }: BlindCharter, from: Party): string {
  return `blind message 1 from the ${from} under ${fingerprintOf(authority)}`;
}

export function sealMessage(
  charter: BlindCharter,
  { from, to }: { from: Party; to: Role },
  sender: Identity,
  content: Buffer,
): Promise<Buffer> {
  return seal(sender, charter.brokers[to].keys, purposeOf(charter, from), content);
}

export async function openMessage(
  charter: BlindCharter,
  { from, to }: { from: Party; to: Role },
  recipient: Identity,
  sealed: Buffer,
): Promise<Buffer> {
  const expected = from === 'authority' ? charter.authority : charter.brokers[from].keys;
  const opened = await unseal(recipient, purposeOf(charter, from), sealed, '').catch(
    () => undefined,
  );
  if (opened && fingerprintOf(opened.sender) === fingerprintOf(expected)) return opened.content;
  const detail = `The ${to} takes this only from the ${from} that its charter names, sealed to its own keys.`;
  throw new RefusalError('bad_signature', detail);
}
