import { z } from 'zod';
import { readJws, signatureHolds, signJws } from './jws';
import type { SigningKey } from './signing';

const Payload = z.strictObject({ successor: z.string() });

/**
 * The present password's key names its successor, or the hash of new bank details, so the ledger
 * can tell that it was known.
 */
export function signConsent(loginKey: SigningKey, successor: string): string {
  return signJws('hps-consent', { successor }, loginKey);
}

export function consentHolds(consent: string, loginKey: string, successor: string): boolean {
  const read = readJws('hps-consent', Payload, consent);
  return read.ok && read.value.payload.successor === successor && signatureHolds(consent, loginKey);
}
