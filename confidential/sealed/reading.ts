/** A member's way through a feed, whoever hands it the entries. */
import { z } from 'zod';
import { Count, Sha256 } from '../../protocol/scalars';
import type { Charter } from '../../protocol/sealed';
import { plural } from '../../protocol/text';
import { ConfidentialError } from '../errors';
import type { Identity } from '../identity';
import type { Header } from './header';
import { type Answer, type EditNews, openFromPublisher, type ToMember } from './letters';
import { StretchKeys, unwrapFor } from './wraps';

export const Place = z.object({
  /** No key and no publication up to this entry has been missed. */
  cursor: Count,
  head: Sha256.nullable(),
  keyings: Count,
  stretch: StretchKeys.extend({ count: Count }).nullable(),
});
export type Place = z.infer<typeof Place>;

export const START: Place = { cursor: 0, head: null, keyings: 0, stretch: null };

export interface Step {
  place: Place;
  news: (Answer | EditNews)[];
  /** If the entry is a publication for this member. */
  fileKey?: Buffer | undefined;
  /** What this entry shows to have been passed over. `place` is then past it for good. */
  lost?: string | undefined;
}

export function lettersIn(header: Header, member: Identity, charter: Charter): Promise<ToMember[]> {
  return Promise.all(
    header.letters
      .filter(({ to }) => to === member.fingerprint)
      .map(({ sealed }) => openFromPublisher(member, charter, header.sequence, sealed)),
  );
}

/** Entries may be left out. If one of them mattered, the counts in a later one show it. */
export async function readEntry(
  before: Place,
  header: Header,
  member: Identity,
  charter: Charter,
): Promise<Step> {
  const { sequence } = header;
  if (sequence <= before.cursor) throw replayed(sequence);
  const isNext = sequence === before.cursor + 1;
  if (isNext && header.previous !== before.head) {
    const message = `Entry ${sequence} does not follow the entry ${before.cursor} that was read here: ${charter.publisher} has signed two histories.`;
    throw new ConfidentialError('forked', message);
  }

  let { keyings, stretch } = before;
  let lost: string | undefined;
  const news: Step['news'] = [];
  for (const letter of await lettersIn(header, member, charter)) {
    if (letter.type !== 'keys') {
      news.push(letter);
      continue;
    }
    const unread = letter.countBefore - (stretch?.count ?? 0);
    if (letter.serial !== keyings + 1) lost = 'keys, and whatever they open';
    else if (unread > 0) lost = plural(unread, 'publication');
    keyings = letter.serial;
    stretch = letter.keys && { ...letter.keys, count: 0 };
  }

  const opened = stretch && header.body ? unwrapFor(charter.mode, stretch, header) : undefined;
  if (stretch && opened) {
    const unread = opened.count - stretch.count - 1;
    if (unread < 0) throw replayed(sequence);
    if (unread > 0) lost ??= plural(unread, 'publication');
    stretch = { ...stretch, count: opened.count };
  }

  // An entry for others says nothing of those before it, and one of them may hold new keys.
  const isVouchedFor = isNext || opened !== undefined || stretch !== before.stretch;
  const moved = { cursor: sequence, head: header.ref.sha256, keyings, stretch };
  const place = isVouchedFor || keyings !== before.keyings ? moved : before;
  return { place, news, fileKey: opened?.fileKey, lost };
}

function replayed(sequence: number): ConfidentialError {
  const message = `Entry ${sequence} is refused: it is a replay, or out of order.`;
  return new ConfidentialError('out_of_order', message);
}
