import type { Charter } from '../../protocol/sealed';
import { framed } from '../bytes';
import { type Identity, isSignedBy } from '../identity';

const SIGNED_AS = 'sealed charter';

type Unsigned = Omit<Charter, 'signature'>;

function claimOf({ network, publisher, name, mode, about, keys }: Unsigned): Buffer {
  return framed(network, publisher, name, mode, about ?? '', keys.sign, keys.box);
}

export function signCharter(identity: Identity, terms: Omit<Unsigned, 'keys'>): Charter {
  const charter = { ...terms, keys: identity.keys };
  const signature = identity.sign(SIGNED_AS, claimOf(charter));
  return { ...charter, signature: signature.toString('base64url') };
}

/** Whether its own keys signed it. Whose keys those are is for the pins to say. */
export function isGenuine(charter: Charter): boolean {
  const signature = Buffer.from(charter.signature, 'base64url');
  return isSignedBy(charter.keys, SIGNED_AS, claimOf(charter), signature);
}

/** As people write it: `pia/scoops`. */
export function titleOf({ publisher, name }: Pick<Charter, 'publisher' | 'name'>): string {
  return `${publisher}/${name}`;
}
