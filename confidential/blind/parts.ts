/** What the authority gives each broker for one epoch. Each starts with the number of slots. */
import { Fields, framed, uint32 } from '../bytes';
import { MARK_BYTES } from '../marks';
import type { Role } from './charter';
import { shuffle, type Tree } from './stages';

/** Sealed letters, by their recipients' fingerprints. A mailbox is named by its owner's. */
export type SealedLetters = Map<string, Buffer>;

interface ServedMailbox {
  name: string;
  tree: Tree;
  /** It gets nothing that the matcher receives from this time on. */
  to?: string | undefined;
}

export interface Parts {
  matcher: { slots: number; pool: Buffer; letters: SealedLetters };
  unshuffler: { slots: number; order: Uint32Array };
  evaluator: { slots: number; mailboxes: ServedMailbox[]; letters: SealedLetters };
}

export function partPurpose(role: Role, epoch: number): string {
  return `blind part 1 for the ${role} in epoch ${epoch}`;
}

export function writePart(
  slots: number,
  secret: Buffer | string,
  letters: SealedLetters = new Map(),
): Buffer {
  const post = [...letters].map(([to, letter]) => framed(to, letter));
  return Buffer.concat([uint32(slots), framed(secret), uint32(post.length), ...post]);
}

/** The authority signed it, so its inside is taken on trust. */
export function readPart<R extends Role>(role: R, bytes: Buffer): Parts[R] {
  const fields = new Fields(bytes, `The ${role}'s part`);
  const [slots, secret] = [fields.uint32(), fields.framed()];
  const letters: SealedLetters = new Map();
  for (let left = fields.uint32(); left > 0; left--) {
    letters.set(fields.framed().toString(), fields.framed());
  }
  fields.end();
  const readers: { [Each in Role]: () => Parts[Each] } = {
    // A copy of its own is aligned, which marking needs.
    matcher: () => ({ slots, pool: Buffer.alloc(slots * MARK_BYTES, secret), letters }),
    unshuffler: () => ({ slots, order: shuffle(secret, slots) }),
    evaluator: () => {
      const mailboxes = JSON.parse(secret.toString()) as Parts['evaluator']['mailboxes'];
      return { slots, mailboxes, letters };
    },
  };
  return readers[role]();
}
