import { credentials as grpcCredentials, Metadata, status } from '@grpc/grpc-js';
import type { ServiceError } from '@grpc/grpc-js';
import { common, peer } from '@hyperledger/fabric-protos';
import { messageOf } from '../../../support/errors';
import { LedgerError } from '../../ledger';
import type { Endorsement } from '../channel/transaction';
import { filled } from '../channel/message';
import type { ClientTls } from './client-tls';
import type { NodeAddress } from './profile';

export interface SignedProposal {
  /** A `Proposal`. */
  bytes: Uint8Array;
  signature: Uint8Array;
}

/** What a peer's endorser signed in reply to a proposal. */
export interface SignedAnswer extends Endorsement {
  /** A `ProposalResponsePayload`. */
  answer: Uint8Array;
}

/** One peer's own endorser. Unlike its gateway service, that passes no question on. */
export class Endorser {
  readonly client: peer.EndorserClient;

  constructor(
    readonly node: NodeAddress,
    clientTls: ClientTls | undefined,
  ) {
    const { address, tlsCa, grpcOptions } = node;
    const transport =
      tlsCa === undefined
        ? grpcCredentials.createInsecure()
        : grpcCredentials.createSsl(
            Buffer.from(tlsCa),
            clientTls && Buffer.from(clientTls.key),
            clientTls && Buffer.from(clientTls.certificate),
          );
    // Without the scheme, a host called `unix` would name a local socket.
    this.client = new peer.EndorserClient(`dns:${address}`, transport, grpcOptions);
  }

  /** @throws LedgerError `rejected` if the chaincode threw or the proposal is too large. */
  async propose(
    { bytes, signature }: SignedProposal,
    timeoutMs: number,
  ): Promise<SignedAnswer & { result: Uint8Array }> {
    const signed = filled(new peer.SignedProposal(), { proposalBytes: bytes, signature });
    const reply = await new Promise<peer.ProposalResponse>((resolve, reject) => {
      const options = { deadline: Date.now() + timeoutMs };
      this.client.processProposal(signed, new Metadata(), options, (error, response) =>
        response ? resolve(response) : reject(this.failure(error)),
      );
    });
    const [response, answer] = [reply.getResponse(), reply.getPayload_asU8()];
    if (!response || response.getStatus() >= common.Status.BAD_REQUEST) {
      const message = response?.getMessage() ?? 'no response';
      // A peer that could not run the chaincode has nothing to show for it.
      if (answer.length > 0) throw new LedgerError('rejected', message);
      throw new LedgerError('unavailable', `${this.node.name}: ${message}`);
    }
    return {
      result: response.getPayload_asU8(),
      answer,
      endorser: reply.getEndorsement()?.getEndorser_asU8() ?? Buffer.of(),
      signature: reply.getEndorsement()?.getSignature_asU8() ?? Buffer.of(),
    };
  }

  close(): void {
    this.client.close();
  }

  private failure(cause: ServiceError | null): LedgerError {
    const failure = cause?.code === status.RESOURCE_EXHAUSTED ? 'rejected' : 'unavailable';
    return new LedgerError(failure, `${this.node.name}: ${messageOf(cause)}`, { cause });
  }
}
