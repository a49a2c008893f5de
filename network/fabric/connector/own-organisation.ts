import { createHash, verify, X509Certificate } from 'node:crypto';
import { common, msp, peer } from '@hyperledger/fabric-protos';
import { LedgerError } from '../../ledger';
import { messageOf } from '../../../support/errors';
import type { Credentials } from './identity';

/** A proposal, and what a peer's endorser signed in reply. */
export interface SignedAnswer {
  proposal: Uint8Array;
  payload: Uint8Array;
  /** A `SerializedIdentity`. */
  endorser: Uint8Array;
  signature: Uint8Array;
}

/** The query whose answer shows a peer's organisation. Its argument is a channel. */
export const CONFIG_QUERY = { chaincode: 'cscc', name: 'GetChannelConfig' } as const;

const X509_MSP = 0;

/** The generated code's maps come without their types. */
type ProtoMap<T> = Pick<Map<string, T>, 'get' | 'forEach'>;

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
  askConfig: (channel: string) => Promise<SignedAnswer>,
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

export function mspIdOf(identity: Uint8Array): string {
  return msp.SerializedIdentity.deserializeBinary(identity).getMspid();
}

function whyForeign(answer: SignedAnswer, own: Credentials): string | undefined {
  try {
    const identity = msp.SerializedIdentity.deserializeBinary(answer.endorser);
    if (identity.getMspid() !== own.mspId) return `it is a peer of ${identity.getMspid()}`;

    const signer = new X509Certificate(identity.getIdBytes_asU8());
    const payload = peer.ProposalResponsePayload.deserializeBinary(answer.payload);
    const digest = signer.publicKey.asymmetricKeyType === 'ed25519' ? null : 'sha256';
    const signed = Buffer.concat([answer.payload, answer.endorser]);
    const isGenuine =
      verify(digest, signed, signer.publicKey, answer.signature) &&
      hashOf(answer.proposal).equals(payload.getProposalHash_asU8());
    if (!isGenuine) return 'it did not sign its answer to this question';

    // Anybody can issue a certificate for our authority's key, so one that the peer names is
    // trusted only if it signed our own. The rest only serve to complete the peer's chain.
    const authorities = [...own.authorities, ...authoritiesIn(payload, own.mspId)];
    const [issuer] = chainOf(new X509Certificate(own.certificate), authorities);
    const trusted = issuer ? [issuer, ...own.authorities] : own.authorities;
    const isOwn = chainOf(signer, authorities).some((above) =>
      trusted.some(({ publicKey }) => publicKey.equals(above.publicKey)),
    );
    if (isOwn) return undefined;
    return "its certificate is from neither this identity's authority nor one in its cacerts/";
  } catch (error) {
    return `its answer cannot be checked: ${messageOf(error)}`;
  }
}

/** As a peer hashes a proposal that has no transient data. */
function hashOf(bytes: Uint8Array): Buffer {
  const proposal = peer.Proposal.deserializeBinary(bytes);
  const header = common.Header.deserializeBinary(proposal.getHeader_asU8());
  return createHash('sha256')
    .update(header.getChannelHeader_asU8())
    .update(header.getSignatureHeader_asU8())
    .update(proposal.getPayload_asU8())
    .digest();
}

function authoritiesIn(payload: peer.ProposalResponsePayload, mspId: string): X509Certificate[] {
  const action = peer.ChaincodeAction.deserializeBinary(payload.getExtension_asU8());
  const config = common.Config.deserializeBinary(
    action.getResponse()?.getPayload_asU8() ?? Buffer.of(),
  );
  const groupsIn = (group?: common.ConfigGroup): ProtoMap<common.ConfigGroup> | undefined =>
    group?.getGroupsMap() as ProtoMap<common.ConfigGroup> | undefined;
  const pems: Uint8Array[] = [];
  groupsIn(groupsIn(config.getChannelGroup())?.get('Application'))?.forEach((group) => {
    const values = group.getValuesMap() as ProtoMap<common.ConfigValue>;
    const value = values.get('MSP')?.getValue_asU8() ?? Buffer.of();
    const wrapper = msp.MSPConfig.deserializeBinary(value);
    if (wrapper.getType() !== X509_MSP) return;
    const found = msp.FabricMSPConfig.deserializeBinary(wrapper.getConfig_asU8());
    if (found.getName() !== mspId) return;
    pems.push(...found.getRootCertsList_asU8(), ...found.getIntermediateCertsList_asU8());
  });
  return pems.map((pem) => new X509Certificate(pem));
}

/** The authorities above a certificate, nearest first. */
function chainOf(leaf: X509Certificate, authorities: X509Certificate[]): X509Certificate[] {
  const issuer = authorities.find((each) => each.ca && leaf.verify(each.publicKey));
  if (!issuer) return [];
  return [
    issuer,
    ...chainOf(
      issuer,
      authorities.filter((each) => each !== issuer),
    ),
  ];
}
