import { X509Certificate } from 'node:crypto';
import { LedgerError } from '../../ledger';
import { messageOf } from '../../../support/errors';
import { ChannelConfig } from '../channel/config';
import { chainOf, isSignedBy, mspIdIn, readIdentity } from '../channel/members';
import { effectIn, endorsementOf, isAnswerTo, questionIn, resultOf } from '../channel/transaction';
import type { SignedAnswer } from './endorser';
import type { Credentials } from './identity';

/** With the `Proposal` that asked for it. */
export type ConfigAnswer = SignedAnswer & { proposal: Uint8Array };

/** The query whose answer shows a peer's organisation. Its argument is a channel. */
export const CONFIG_QUERY = { chaincode: 'cscc', name: 'GetChannelConfig' } as const;

/** Nothing is read from this peer, but another may do. */
export class ForeignPeer extends LedgerError {
  constructor(message: string) {
    super('unavailable', message);
  }
}

export type OrganisationCheck = (channel: string) => Promise<void>;

/**
 * Gives a check that passes only if the peer is of the client's own organisation. Profiles are no
 * evidence: some tools list every organisation's peers as the client's own. The peer is asked
 * until it has answered once.
 */
export function organisationCheck(
  name: string,
  credentials: Credentials,
  askConfig: (channel: string) => Promise<ConfigAnswer>,
): OrganisationCheck {
  let judged: { doubt: string | undefined } | undefined;
  return async (channel) => {
    if (!judged) {
      const answer = await askConfig(channel);
      judged = { doubt: whyForeign(answer, credentials) };
    }
    if (judged.doubt === undefined) return;
    throw new ForeignPeer(
      `${name} is not read, since only peers of ${credentials.mspId} are: ${judged.doubt}`,
    );
  };
}

export function configIn({ answer }: SignedAnswer): Uint8Array {
  return resultOf(effectIn(answer));
}

function whyForeign(signed: ConfigAnswer, own: Credentials): string | undefined {
  try {
    const mspId = mspIdIn(signed.endorser);
    if (mspId !== own.mspId) return `it is a peer of ${mspId}`;

    const signer = readIdentity(signed.endorser);
    const isGenuine =
      isAnswerTo(questionIn(signed.proposal), signed.answer) &&
      isSignedBy(signer, endorsementOf(signed.answer, signed));
    if (!isGenuine) return 'it did not sign its answer to this question';

    // Anybody can issue a certificate for our authority's key, so one that the peer names is
    // trusted only if it signed our own. The rest only serve to complete the peer's chain.
    const named = new ChannelConfig(configIn(signed)).organisations.get(mspId);
    const authorities = [...own.authorities, ...(named?.membership.authorities ?? [])];
    const [issuer] = chainOf(new X509Certificate(own.certificate), authorities);
    const trusted = issuer ? [issuer, ...own.authorities] : own.authorities;
    const isOwn = chainOf(signer.certificate, authorities).some((above) =>
      trusted.some(({ publicKey }) => publicKey.equals(above.publicKey)),
    );
    if (isOwn) return undefined;
    return "its certificate is from neither this identity's authority nor one in its cacerts/";
  } catch (error) {
    return `its answer cannot be checked: ${messageOf(error)}`;
  }
}
