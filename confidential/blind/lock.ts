/** A publication's file key, locked under its tags. */
import { randomBytes } from 'node:crypto';
import { powerOfTwoFrom } from '../bytes';
import { MARK_BYTES, markAll, markAt, Marks, newNonce, sortedByMark } from '../marks';
import { deriveKey } from '../secrets';
import { type AbeKey, loadAbe } from './abe';
import { G1_BYTES, type Lock } from './header';
import { tokenOf } from './tokens';

const fileKeyFrom = (secret: Buffer, nonce: Buffer): Buffer =>
  deriveKey(secret, 'blind file key', nonce);

export async function lockUnder(
  tags: readonly string[],
  { tagKey, Y }: { tagKey: string; Y: string },
): Promise<{ lock: Lock; fileKey: Buffer }> {
  const abe = await loadAbe();
  const tokens = tags.map((tag) => tokenOf(tagKey, tag));
  const nonce = newNonce();
  const { secret, S, C } = abe.encrypt(Y, tokens);
  const marks = markAll(Buffer.from(tokens.join(''), 'hex'), nonce);
  const entries = sortedByMark([
    ...C.map((point, index) => ({ mark: markAt(marks, index), point })),
    ...Array.from({ length: powerOfTwoFrom(tags.length) - tags.length }, () => ({
      mark: randomBytes(MARK_BYTES),
      point: abe.randomPoint(),
    })),
  ]);
  const lock = {
    nonce,
    S,
    marks: Buffer.concat(entries.map(({ mark }) => mark)),
    points: Buffer.concat(entries.map(({ point }) => point)),
  };
  return { lock, fileKey: fileKeyFrom(secret, nonce) };
}

/** `undefined` unless the key's policy holds. Only the points that it uses are checked. */
export async function unlock(key: AbeKey, lock: Lock, what: string): Promise<Buffer | undefined> {
  const { nonce, S, points } = lock;
  const marks = new Marks(lock.marks);
  const pointOf = (token: string): Buffer | undefined => {
    const at = marks.positionOf(markAll(Buffer.from(token, 'hex'), nonce));
    return at < 0 ? undefined : points.subarray(at * G1_BYTES, (at + 1) * G1_BYTES);
  };
  const secret = (await loadAbe()).decrypt(key, S, pointOf, what);
  return secret && fileKeyFrom(secret, nonce);
}
