/** All that a feed's publisher and its members say to each other. */
import { z } from 'zod';
import { Caption, EditRight, Reason } from '../../protocol/change';
import { LIMITS } from '../../protocol/limits';
import { Count, Instant, ShortId, Version } from '../../protocol/scalars';
import { type Charter, feedId, type SealingKeys } from '../../protocol/sealed';
import { paddedJson, readJson } from '../bytes';
import type { Identity } from '../identity';
import { seal, unseal, unsealFrom } from '../seal';
import { StretchKeys } from './wraps';

const LEAST_BYTES = 512;

/** What a member may read, and when. An empty filter matches all, and `to` is exclusive. */
export const Credential = z.object({
  filter: z.string().max(LIMITS.filterLength),
  from: Instant.nullable(),
  to: Instant.nullable(),
});
export type Credential = z.infer<typeof Credential>;

export function hasEnded({ to }: Credential, now: string): boolean {
  return to !== null && Date.parse(to) <= Date.parse(now);
}

export const EditState = z.object({
  status: EditRight.shape.status,
  note: EditRight.shape.note,
  proposal: EditRight.shape.proposal,
});

const noted = { id: ShortId, note: Reason.nullable() };

export const ToPublisher = z.discriminatedUnion('type', [
  z.object({ type: z.literal('join'), ...noted, credential: Credential }),
  z.object({ type: z.literal('edit.ask'), ...noted, asset: ShortId }),
  z.object({ type: z.literal('edit.propose'), ...noted, asset: ShortId, caption: Caption }),
]);
export type ToPublisher = z.infer<typeof ToPublisher>;

export const Answer = z.object({
  type: z.literal('answer'),
  outcome: z.enum(['granted', 'declined', 'revoked']),
  /** The id of the letter that it answers. */
  request: ShortId.nullable(),
  /** What holds from now on. Declining a change leaves the earlier one standing. */
  credential: Credential.nullable(),
});
export type Answer = z.infer<typeof Answer>;

export const EditNews = z.object({ type: z.literal('edit'), asset: ShortId, edit: EditState });
export type EditNews = z.infer<typeof EditNews>;

const Keying = z.object({
  type: z.literal('keys'),
  /** Counts this member's letters of keys, so that none can be held back unnoticed. */
  serial: Version,
  /** How many publications the stretch that ends here had. */
  countBefore: Count,
  keys: StretchKeys.nullable(),
});
export type Keying = z.infer<typeof Keying>;

const ToMember = z.discriminatedUnion('type', [Answer, EditNews, Keying]);
export type ToMember = z.infer<typeof ToMember>;

const toPublisher = (charter: Charter, from: string): string =>
  `letter 1 to the publisher of ${feedId(charter)} from ${from}`;
const toMember = (charter: Charter, sequence: number): string =>
  `letter 1 in entry ${sequence} of ${feedId(charter)}`;

export async function sealToPublisher(
  member: Identity,
  account: string,
  charter: Charter,
  letter: ToPublisher,
): Promise<string> {
  const content = paddedJson(letter, LEAST_BYTES);
  const sealed = await seal(member, charter.keys, toPublisher(charter, account), content);
  return sealed.toString('base64url');
}

export async function openFromMember(
  publisher: Identity,
  charter: Charter,
  { from, sealed }: { from: string; sealed: string },
): Promise<{ keys: SealingKeys; letter: ToPublisher }> {
  const what = `A letter from ${from}`;
  const bytes = Buffer.from(sealed, 'base64url');
  const { sender, content } = await unseal(publisher, toPublisher(charter, from), bytes, what);
  return { keys: sender, letter: readJson(ToPublisher, content, what) };
}

export async function sealToMember(
  publisher: Identity,
  charter: Charter,
  sequence: number,
  { to, letter }: { to: SealingKeys; letter: ToMember },
): Promise<string> {
  const content = paddedJson(letter, LEAST_BYTES);
  return (await seal(publisher, to, toMember(charter, sequence), content)).toString('base64url');
}

export async function openFromPublisher(
  member: Identity,
  charter: Charter,
  sequence: number,
  sealed: string,
): Promise<ToMember> {
  const what = `The letter in entry ${sequence}`;
  const bytes = Buffer.from(sealed, 'base64url');
  const content = await unsealFrom(charter.keys, member, toMember(charter, sequence), bytes, what);
  return readJson(ToMember, content, what);
}
