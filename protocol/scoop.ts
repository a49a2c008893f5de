import { z } from 'zod';
import { labelledHash, shortId } from './hashing';
import { readJws, signatureHolds, signJws } from './jws';
import { Look } from './look';
import { Sha256 } from './scalars';
import type { SigningKey } from './signing';

// A scoop is a priced publication in a sealed feed. Its encrypted original is an unlisted asset.

/** It is known before the market has heard of the scoop, so that one can be sealed off line. */
export function scoopId(photographer: string, orderKey: string): string {
  return shortId('scoop', photographer, orderKey);
}

const Pass = z.strictObject({ customer: z.string() });

/** Shows that a customer has the key that the scoop's entry gave to members. */
export function signPass(orderKey: SigningKey, customer: string): string {
  return signJws('hps-pass', { customer }, orderKey);
}

export function passHolds(pass: string | undefined, orderKey: string, customer: string): boolean {
  if (pass === undefined) return false;
  const read = readJws('hps-pass', Pass, pass);
  return read.ok && read.value.payload.customer === customer && signatureHolds(pass, orderKey);
}

/** What a sealed entry commits to. Revealed, it shows that its publisher had the picture by then. */
export const SealedPicture = z.strictObject({
  salt: Sha256,
  picture: Sha256.describe('Of a file that is no picture, its SHA-256'),
  look: Look.optional(),
});
export type SealedPicture = z.infer<typeof SealedPicture>;

export function commitmentTo({ salt, picture, look }: SealedPicture): string {
  return labelledHash('sealed picture', { salt, picture, look });
}
