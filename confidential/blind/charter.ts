/** Who the authority and the three brokers are. Everybody starts from this, and it is public. */
import { z } from 'zod';
import { SealingKeys, Signature } from '../../protocol/sealed';
import { framed } from '../bytes';
import { type Identity, isSignedBy } from '../identity';

const SIGNED_AS = 'blind charter';

/** In the order in which a publication passes them. */
export const ROLES = ['matcher', 'unshuffler', 'evaluator'] as const;
export const Role = z.enum(ROLES, `must be one of ${ROLES.join(', ')}`);
export type Role = z.infer<typeof Role>;

export const Contact = z.object({ url: z.string().max(2000), keys: SealingKeys });
export type Contact = z.infer<typeof Contact>;

export const BlindCharter = z.object({
  authority: SealingKeys,
  brokers: z.record(Role, Contact),
  signature: Signature,
});
export type BlindCharter = z.infer<typeof BlindCharter>;

function claimOf({ authority, brokers }: Omit<BlindCharter, 'signature'>): Buffer {
  const contacts = ROLES.map((role) => brokers[role]);
  return framed(
    authority.sign,
    authority.box,
    ...contacts.flatMap(({ url, keys }) => [url, keys.sign, keys.box]),
  );
}

export function signCharter(authority: Identity, brokers: BlindCharter['brokers']): BlindCharter {
  const charter = { authority: authority.keys, brokers };
  const signature = authority.sign(SIGNED_AS, claimOf(charter)).toString('base64url');
  return { ...charter, signature };
}

/** Whether its own authority signed it. People compare that authority's fingerprint. */
export function isGenuine(charter: BlindCharter): boolean {
  const signature = Buffer.from(charter.signature, 'base64url');
  return isSignedBy(charter.authority, SIGNED_AS, claimOf(charter), signature);
}
