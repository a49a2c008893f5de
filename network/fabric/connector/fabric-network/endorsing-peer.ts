import { status } from '@grpc/grpc-js';
import { common } from '@hyperledger/fabric-protos';
import type { Discoverer, Endorser, Proposal } from 'fabric-common';
import { LedgerError } from '../../../ledger';
import { mspIdIn } from '../../channel/members';
import type { Target } from '../peer-link';
import type { NodeAddress } from '../profile';
import { failureAt, type Session } from './session';

export interface ProposalAnswer {
  response: { status: number; message: string; payload: Buffer };
  /** What the chaincode read, wrote and returned. Empty if it did not get to answer. */
  payload?: Buffer;
  endorsement?: { endorser: Buffer; signature: Buffer } | null;
}

/** One way to satisfy an endorsement policy: the organisation of each peer that must endorse. */
export type Layout = string[];

interface DiscoveryAnswer {
  results: {
    error?: { content: string } | null;
    cc_query_res?: {
      content: {
        endorsers_by_groups: Record<string, { peers: { identity: Buffer }[] } | undefined>;
        layouts: { quantities_by_group: Record<string, number> }[];
      }[];
    } | null;
  }[];
}

export class EndorsingPeer {
  private readonly endorser: () => Promise<Endorser>;
  private readonly discoverer: () => Promise<Discoverer>;
  /** The organisation that it signs for, which the profile may have wrong. */
  private signsFor: string | undefined;

  constructor(
    private readonly session: Session,
    readonly node: NodeAddress,
  ) {
    this.endorser = session.lazily(session.client.newEndorser(node.name), node);
    this.discoverer = session.lazily(session.client.newDiscoverer(node.name), node);
  }

  get mspId(): string {
    return this.signsFor ?? this.node.mspId ?? this.session.settings.credentials.mspId;
  }

  async propose(proposal: Proposal, timeoutMs: number): Promise<ProposalAnswer> {
    let answer: ProposalAnswer;
    try {
      const signed = proposal.getSignedProposal() as Buffer;
      answer = (await (await this.endorser()).sendProposal(signed, timeoutMs)) as ProposalAnswer;
      if (answer.endorsement) this.signsFor ??= mspIdIn(answer.endorsement.endorser);
    } catch (error) {
      const tooLarge = (error as { code?: status }).code === status.RESOURCE_EXHAUSTED;
      throw failureAt(this.node.name, tooLarge ? 'rejected' : 'unavailable', error);
    }
    if (answer.response.status < common.Status.BAD_REQUEST) return answer;
    if (answer.payload?.length) throw new LedgerError('rejected', answer.response.message);
    throw failureAt(this.node.name, 'unavailable', answer.response.message);
  }

  /** Reads the raw answer, since the SDK would go on to connect to every node that it names. */
  async layouts({ channel, chaincode }: Target): Promise<Layout[]> {
    const { session } = this;
    try {
      const query = session.channel(channel).newDiscoveryService(this.node.name);
      const request = { config: false, interest: [{ name: chaincode }] };
      session.sign(query, (identity) => query.build(identity, request));
      const discoverer = await this.discoverer();
      const { results } = (await discoverer.sendDiscovery(
        query.getSignedEnvelope() as Buffer,
        session.settings.deadlines.proposalMs,
      )) as DiscoveryAnswer;

      const [plan] = results.flatMap((result) => result.cc_query_res?.content ?? []);
      if (!plan) throw new Error(results.map((result) => result.error?.content ?? '').join(' '));
      return plan.layouts.map((layout) =>
        Object.entries(layout.quantities_by_group).flatMap(([group, quantity]) => {
          const identity = plan.endorsers_by_groups[group]?.peers[0]?.identity ?? Buffer.of();
          return Array<string>(quantity).fill(mspIdIn(identity));
        }),
      );
    } catch (error) {
      throw failureAt(this.node.name, 'unavailable', error);
    }
  }
}
