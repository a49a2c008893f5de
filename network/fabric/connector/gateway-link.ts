import { credentials as grpcCredentials, Metadata, status } from '@grpc/grpc-js';
import { connect, GatewayError, hash } from '@hyperledger/fabric-gateway';
import type { Contract, Gateway } from '@hyperledger/fabric-gateway';
import { common, gateway as gatewayProtos, msp, peer } from '@hyperledger/fabric-protos';
import { LedgerError, type LedgerEvent, type LedgerFailure } from '../../ledger';
import { messageOf } from '../../../support/errors';
import { CONFIG_QUERY, organisationCheck } from './own-organisation';
import type { OrganisationCheck, SignedAnswer } from './own-organisation';
import { Disagreement } from './peer-link';
import type { Endorsed, LinkSettings, PeerLink, Target, Verdict } from './peer-link';
import type { NodeAddress } from './profile';

/** No other peer would take this call either. */
const REFUSED = [status.INVALID_ARGUMENT, status.PERMISSION_DENIED, status.RESOURCE_EXHAUSTED];

const within = (ms: number): { deadline: number } => ({ deadline: Date.now() + ms });
const text = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString();

/** Links to peers through `@hyperledger/fabric-gateway`. */
export function openLinks(settings: LinkSettings): PeerLink[] {
  return settings.peers.map((address) => new GatewayLink(address, settings));
}

export class GatewayLink implements PeerLink {
  readonly name: string;
  private readonly client: peer.EndorserClient;
  private readonly gateway: Gateway;
  private readonly requireOwn: OrganisationCheck;

  constructor(
    { name, address, tlsCa, grpcOptions }: NodeAddress,
    private readonly settings: LinkSettings,
  ) {
    const { credentials, clientTls, deadlines } = settings;
    const transport =
      tlsCa === undefined
        ? grpcCredentials.createInsecure()
        : grpcCredentials.createSsl(
            Buffer.from(tlsCa),
            clientTls && Buffer.from(clientTls.key),
            clientTls && Buffer.from(clientTls.certificate),
          );
    this.name = name;
    this.requireOwn = organisationCheck(name, credentials, (channel) => {
      const target = { channel, chaincode: CONFIG_QUERY.chaincode };
      return this.propose(target, CONFIG_QUERY.name, [channel], deadlines.heightMs);
    });
    this.client = new peer.EndorserClient(address, transport, grpcOptions);
    this.gateway = connect({
      client: this.client,
      identity: { mspId: credentials.mspId, credentials: Buffer.from(credentials.certificate) },
      hash: hash.none,
      tlsClientCertificateHash: clientTls?.certificateHash,
      signer: (message) => Promise.resolve(credentials.sign(message)),
      evaluateOptions: () => within(deadlines.proposalMs),
      endorseOptions: () => within(deadlines.proposalMs),
      submitOptions: () => within(deadlines.orderMs),
    });
  }

  async height(channel: string): Promise<number> {
    const target = { channel, chaincode: 'qscc' };
    const { heightMs } = this.settings.deadlines;
    const info = await this.askItself(target, 'GetChainInfo', [channel], heightMs);
    return common.BlockchainInfo.deserializeBinary(info).getHeight();
  }

  /** Asks the peer's endorser directly: its gateway service might pass the question on. */
  async askItself(
    target: Target,
    name: string,
    args: readonly string[],
    timeoutMs: number,
  ): Promise<Uint8Array> {
    await this.requireOwn(target.channel);
    return (await this.propose(target, name, args, timeoutMs)).result;
  }

  private async propose(
    target: Target,
    name: string,
    args: readonly string[],
    timeoutMs: number,
  ): Promise<SignedAnswer & { result: Uint8Array }> {
    const query = this.contract(target).newProposal(name, { arguments: [...args] });
    const signed = new peer.SignedProposal();
    // With `hash.none`, the digest is the proposal itself.
    signed.setProposalBytes(query.getDigest());
    signed.setSignature(this.settings.credentials.sign(query.getDigest()));

    try {
      const reply = await new Promise<peer.ProposalResponse | undefined>((resolve, reject) => {
        const options = within(timeoutMs);
        this.client.processProposal(signed, new Metadata(), options, (error, response) =>
          error ? reject(error) : resolve(response),
        );
      });
      const response = reply?.getResponse();
      if (!reply || response?.getStatus() !== common.Status.SUCCESS)
        throw new Error(response?.getMessage());
      return {
        result: response.getPayload_asU8(),
        proposal: signed.getProposalBytes_asU8(),
        payload: reply.getPayload_asU8(),
        endorser: reply.getEndorsement()?.getEndorser_asU8() ?? Buffer.of(),
        signature: reply.getEndorsement()?.getSignature_asU8() ?? Buffer.of(),
      };
    } catch (error) {
      throw this.failure('unavailable', error);
    }
  }

  async evaluate(target: Target, name: string, args: readonly string[]): Promise<string> {
    await this.requireOwn(target.channel);
    // Otherwise a peer whose chaincode is down passes the query to any organisation.
    const endorsingOrganizations = [this.settings.credentials.mspId];
    try {
      const options = { arguments: [...args], endorsingOrganizations };
      return text(await this.contract(target).evaluate(name, options));
    } catch (error) {
      throw this.proposalFailure(error);
    }
  }

  async endorse(target: Target, name: string, args: readonly string[]): Promise<Endorsed> {
    await this.requireOwn(target.channel);
    const proposal = this.contract(target).newProposal(name, { arguments: [...args] });
    const endorsed = await proposal.endorse().catch(async (error: unknown) => {
      if (!hasStatus(error, [status.ABORTED])) throw this.proposalFailure(error);
      // This one status covers a chaincode that threw, one that is down, and endorsers that
      // differ. Evaluating tells them apart.
      await this.evaluate(target, name, args);
      throw new Disagreement(`${this.name}: ${explain(error)}`, { cause: error });
    });
    return {
      transaction: endorsed.getTransactionId(),
      result: text(endorsed.getResult()),
      order: async (through) => {
        const transaction =
          through instanceof GatewayLink
            ? through.gateway.newTransaction(endorsed.getBytes())
            : endorsed;
        await transaction.submit().catch((error: unknown) => {
          const refused = hasStatus(error, [status.ABORTED, ...REFUSED]);
          throw this.failure(refused ? 'rejected' : 'unknown', error);
        });
      },
    };
  }

  async verdict(channel: string, transaction: string, timeoutMs: number): Promise<Verdict> {
    await this.requireOwn(channel);
    // The SDK only asks the peer that submitted, so the request is put together here.
    const creator = new msp.SerializedIdentity();
    creator.setMspid(this.settings.credentials.mspId);
    creator.setIdBytes(this.gateway.getIdentity().credentials);
    const request = new gatewayProtos.CommitStatusRequest();
    request.setChannelId(channel);
    request.setTransactionId(transaction);
    request.setIdentity(creator.serializeBinary());
    const unsigned = new gatewayProtos.SignedCommitStatusRequest();
    unsigned.setRequest(request.serializeBinary());

    try {
      const commit = this.gateway.newCommit(unsigned.serializeBinary());
      const { blockNumber, code } = await commit.getStatus(within(timeoutMs));
      return { block: Number(blockNumber), code };
    } catch (error) {
      throw this.failure('unavailable', error);
    }
  }

  async *events(target: Target, block: number, signal: AbortSignal): AsyncIterable<LedgerEvent> {
    await this.requireOwn(target.channel);
    let close = (): void => undefined;
    try {
      const stream = await this.gateway
        .getNetwork(target.channel)
        .getChaincodeEvents(target.chaincode, { startBlock: BigInt(block) });
      close = () => stream.close();
      signal.addEventListener('abort', close);
      if (signal.aborted) close();

      for await (const event of stream) {
        yield {
          block: Number(event.blockNumber),
          transaction: event.transactionId,
          name: event.eventName,
          payload: text(event.payload),
        };
      }
    } catch (error) {
      throw this.failure(hasStatus(error, REFUSED) ? 'rejected' : 'unavailable', error);
    } finally {
      signal.removeEventListener('abort', close);
      close();
    }
  }

  close(): void {
    this.gateway.close();
    this.client.close();
  }

  private contract({ channel, chaincode }: Target): Contract {
    return this.gateway.getNetwork(channel).getContract(chaincode);
  }

  private proposalFailure(error: unknown): LedgerError {
    // A peer that has too many calls in hand also says UNKNOWN, but names no endorser.
    const [thrown] = hasStatus(error, [status.UNKNOWN]) ? error.details.slice(-1) : [];
    if (thrown) {
      const message = thrown.message.replace(/^chaincode response \d+, /, '');
      return new LedgerError('rejected', message, { cause: error });
    }
    return this.failure(hasStatus(error, REFUSED) ? 'rejected' : 'unavailable', error);
  }

  private failure(failure: LedgerFailure, error: unknown): LedgerError {
    return new LedgerError(failure, `${this.name}: ${explain(error)}`, { cause: error });
  }
}

function hasStatus(error: unknown, codes: readonly number[]): error is GatewayError {
  return error instanceof GatewayError && codes.includes(error.code);
}

function explain(error: unknown): string {
  const details = error instanceof GatewayError ? error.details : [];
  return [messageOf(error), ...new Set(details.map((detail) => detail.message))].join('; ');
}
