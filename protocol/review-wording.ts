import type { ContentCredentials } from './asset';
import { type Offers } from './http/replies';
import type { Review } from './review';

// The command, the page and the gateway all say these things alike.

const CAUSES = {
  another_account: "another account's picture",
  sold: 'a picture that was sold exclusively',
  taken_down: 'a picture that an admin took down or off sale',
  twin: 'an earlier asset with the same image data',
};

export function reviewQuestion({ resembles, reporter, priority }: Review): string {
  if (resembles) return `It looks like ${resembles.asset}, ${CAUSES[resembles.cause]}.`;
  const which = priority?.isSamePicture ? 'this very picture' : 'a similar picture';
  const proof = priority
    ? ` The ledger shows that ${priority.publisher} had ${which} first, at ${priority.sealedAt.slice(0, 19).replace('T', ' ')} UTC.`
    : '';
  return `Reported by ${reporter ?? ''}.${proof}`;
}

export function reviewOutcome({ status, held, type }: Review): string {
  if (status === 'cancelled') return 'Its photographer withdrew it.';
  const isFile = (held?.version ?? 1) > 1;
  const outcomes =
    type === 'look_alike'
      ? {
          open: `${isFile ? 'The earlier file stays' : 'It is not on sale or in any feed'} until an admin has decided.`,
          allowed: `An admin allowed it, and it is ${isFile ? "the asset's file" : 'published'}.`,
          refused: `An admin refused it, and ${isFile ? 'the earlier file stays' : 'it was not published'}.`,
        }
      : {
          open: 'It stays as it is until an admin has decided.',
          allowed: 'An admin let it stay.',
          refused: 'An admin took it off sale.',
        };
  return outcomes[status];
}

/** `null` if the file has none. */
export function credentialsText({ state, signer, trusted }: ContentCredentials): string | null {
  const by = signer === null ? '' : ` by “${signer}”`;
  switch (state) {
    case 'none':
      return null;
    case 'intact':
      return `Unchanged since it was signed${by}, a signer that this market ${trusted ? 'trusts' : 'does not know'}. That does not show that the scene is true.`;
    case 'altered':
      return 'ALTERED: the file does not match its signature.';
    case 'unconfirmed':
      return `It says that it was signed${by}, but that cannot be confirmed, as when a certificate has expired.`;
  }
}

export function frameSales({ licences, isSoldExclusively }: Offers['similar'][number]): string {
  if (isSoldExclusively) return 'sold exclusively';
  return licences === 0 ? 'not sold' : `${licences} licence${licences === 1 ? '' : 's'} sold`;
}
