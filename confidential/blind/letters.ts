/** All that passes between the authority and publishers or subscribers. It is all sealed. */
import { z } from 'zod';
import { LIMITS } from '../../protocol/limits';
import { AccountName, Count, Instant, Version } from '../../protocol/scalars';
import { type SealingKeys, Signature } from '../../protocol/sealed';
import { Topic } from '../../protocol/topic';
import { Fields, type Format, magicOf, paddedJson, readJson } from '../bytes';
import type { Identity } from '../identity';
import { seal, unseal, unsealFrom } from '../seal';
import type { KeyLeaf } from './abe';
import type { Gate } from './gates';

const REQUEST_FORMAT: Format = { letters: 'HPBR', version: 1 };
const LEAST_BYTES = 2048;

const Hex = z.hex();
const FilterText = z.string().max(LIMITS.filterLength);

export const Request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('publisher'), name: AccountName }),
  z.object({ type: z.literal('mailbox'), filter: FilterText }),
]);
export type Request = z.infer<typeof Request>;

/** What a publisher needs during one epoch. */
export const PublisherLetter = z.object({
  epoch: Version,
  name: AccountName,
  /** The authority's word that she may publish, which she shows in each header. */
  pass: Signature,
  tagKey: Hex,
  Y: Hex,
  topics: z.array(Topic),
});
export type PublisherLetter = z.infer<typeof PublisherLetter>;

const Policy: z.ZodType<Gate<KeyLeaf>> = z.lazy(() =>
  z.discriminatedUnion('op', [
    z.object({ op: z.literal('leaf'), leaf: z.object({ token: Hex, use: Count, D: Hex }) }),
    z.object({ op: z.enum(['and', 'or']), of: z.array(Policy) }),
  ]),
);

/** A mailbox's first entry of each epoch. Without a grant, it is its last. */
export const MailboxLetter = z.object({
  epoch: Version,
  grant: z
    .object({
      filter: FilterText,
      to: Instant.nullable(),
      key: z.object({ policy: Policy, R: z.array(Hex) }),
    })
    .nullable(),
});
export type MailboxLetter = z.infer<typeof MailboxLetter>;

interface Letters {
  publisher: PublisherLetter;
  mailbox: MailboxLetter;
}
const SCHEMAS: { [Kind in keyof Letters]: z.ZodType<Letters[Kind]> } = {
  publisher: PublisherLetter,
  mailbox: MailboxLetter,
};

export function sealLetter<Kind extends keyof Letters>(
  kind: Kind,
  authority: Identity,
  recipient: SealingKeys,
  letter: Letters[Kind],
): Promise<Buffer> {
  return seal(authority, recipient, `blind letter 1 to a ${kind}`, paddedJson(letter, LEAST_BYTES));
}

export async function openLetter<Kind extends keyof Letters>(
  kind: Kind,
  authority: SealingKeys,
  recipient: Identity,
  sealed: Buffer,
): Promise<Letters[Kind]> {
  const what = "The authority's letter";
  const content = await unsealFrom(
    authority,
    recipient,
    `blind letter 1 to a ${kind}`,
    sealed,
    what,
  );
  return readJson(SCHEMAS[kind], content, what);
}

export async function sealRequest(
  sender: Identity,
  authority: SealingKeys,
  request: Request,
): Promise<Buffer> {
  const sealed = await seal(sender, authority, 'blind request 1', paddedJson(request, LEAST_BYTES));
  return Buffer.concat([magicOf(REQUEST_FORMAT), sealed]);
}

export async function openRequest(
  authority: Identity,
  bytes: Buffer,
  what: string,
): Promise<Request & { keys: SealingKeys }> {
  const sealed = new Fields(bytes, what).magic(REQUEST_FORMAT).rest();
  const { sender, content } = await unseal(authority, 'blind request 1', sealed, what);
  return { ...readJson(Request, content, what), keys: sender };
}
