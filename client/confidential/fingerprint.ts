import { z } from 'zod';
import { ShortId } from '../../protocol/scalars';

/** As `spacedFingerprint` shows it, or as it comes out of an e-mail. */
export const TypedFingerprint = z
  .string()
  .overwrite((given) => given.toLowerCase().replace(/[\s-]/g, ''))
  .pipe(ShortId);

export function spacedFingerprint(fingerprint: string): string {
  return fingerprint.replace(/.{4}(?=.)/g, '$&-');
}
