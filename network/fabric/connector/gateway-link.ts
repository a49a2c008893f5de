import { status } from '@grpc/grpc-js';
import { connect, GatewayError, hash } from '@hyperledger/fabric-gateway';
import type { Contract, Gateway, Proposal, Transaction } from '@hyperledger/fabric-gateway';
import { common, gateway as gatewayProtos } from '@hyperledger/fabric-protos';
import { LedgerError, type LedgerEvent, type LedgerFailure } from '../../ledger';
import { messageOf } from '../../../support/errors';
import type { ChannelConfig } from '../channel/config';
import { filled, present } from '../channel/message';
import { writeIdentity } from '../channel/members';
import { questionIn, textOf, writeTransaction } from '../channel/transaction';
import { Endorser, type SignedProposal } from './endorser';
import { CONFIG_QUERY, organisationCheck, type OrganisationCheck } from './own-organisation';
import { Disagreement } from './peer-link';
import type { Endorsed, LinkSettings, PeerLink, Target, Verdict } from './peer-link';
import type { NodeAddress } from './profile';
import { Witnesses } from './witnesses';

/** No other peer would take this call either. */
const REFUSED = [status.INVALID_ARGUMENT, status.PERMISSION_DENIED, status.RESOURCE_EXHAUSTED];

/** Fabric's `ErrorExecutionTimeout`. Evaluating such a call would only wait as long again. */
const TIMED_OUT = 'timeout expired while executing transaction';

const within = (ms: number): { deadline: number } => ({ deadline: Date.now() + ms });

/** Links to peers through `@hyperledger/fabric-gateway`. */
export function openLinks(settings: LinkSettings): PeerLink[] {
  const witnesses = new Witnesses(settings);
  return settings.peers.map((address) => new GatewayLink(address, settings, witnesses));
}

export class GatewayLink implements PeerLink {
  readonly name: string;
  private readonly endorser: Endorser;
  private readonly gateway: Gateway;
  private readonly requireOwn: OrganisationCheck;

  constructor(
    node: NodeAddress,
    private readonly settings: LinkSettings,
    private readonly witnesses = new Witnesses(settings),
  ) {
    const { credentials, clientTls, deadlines } = settings;
    this.name = node.name;
    this.endorser = new Endorser(node, clientTls);
    this.requireOwn = organisationCheck(node.name, credentials, async (channel) => {
      const target = { channel, chaincode: CONFIG_QUERY.chaincode };
      const proposal = this.sign(target, CONFIG_QUERY.name, [channel]);
      const signed = await this.endorser.propose(proposal, deadlines.heightMs).catch(asUnavailable);
      return { ...signed, proposal: proposal.bytes };
    });
    this.gateway = connect({
      client: this.endorser.client,
      identity: { mspId: credentials.mspId, credentials: Buffer.from(credentials.certificate) },
      hash: hash.none,
      tlsClientCertificateHash: clientTls?.certificateHash,
      signer: (message) => Promise.resolve(credentials.sign(message)),
      endorseOptions: () => within(deadlines.proposalMs),
      submitOptions: () => within(deadlines.orderMs),
    });
  }

  /** With `endorser`, that of another peer, which may be another organisation's. */
  async height(channel: string, endorser = this.endorser): Promise<number> {
    await this.requireOwn(channel);
    const proposal = this.sign({ channel, chaincode: 'qscc' }, 'GetChainInfo', [channel]);
    const { heightMs } = this.settings.deadlines;
    const { result } = await endorser.propose(proposal, heightMs).catch(asUnavailable);
    return common.BlockchainInfo.deserializeBinary(result).getHeight();
  }

  /** Gives a `common.Config`. */
  config(channel: string): Promise<Uint8Array> {
    const target = { channel, chaincode: CONFIG_QUERY.chaincode };
    const { heightMs } = this.settings.deadlines;
    return this.askItself(target, CONFIG_QUERY.name, [channel], heightMs).catch(asUnavailable);
  }

  /**
   * The peer's gateway service would pass a query on to any peer that it believes to be further
   * ahead, even a paused one or another organisation's.
   */
  async askItself(
    target: Target,
    name: string,
    args: readonly string[],
    timeoutMs: number,
  ): Promise<Uint8Array> {
    await this.requireOwn(target.channel);
    return (await this.endorser.propose(this.sign(target, name, args), timeoutMs)).result;
  }

  sign(target: Target, name: string, args: readonly string[]): SignedProposal {
    return this.signed(this.contract(target).newProposal(name, { arguments: [...args] }));
  }

  async evaluate(target: Target, name: string, args: readonly string[]): Promise<string> {
    return textOf(await this.askItself(target, name, args, this.settings.deadlines.proposalMs));
  }

  async endorse(target: Target, name: string, args: readonly string[]): Promise<Endorsed> {
    await this.requireOwn(target.channel);
    const witnessed = await this.witnesses.on(target.channel, () => this.config(target.channel));
    const proposal = this.contract(target).newProposal(name, { arguments: [...args] });
    const endorsed = witnessed
      ? await this.withWitness(proposal, witnessed)
      : await proposal.endorse().catch(async (error: unknown) => {
          // The channel may just have gained its first witness.
          this.reconsider();
          if (!hasStatus(error, [status.ABORTED]) || explain(error).includes(TIMED_OUT)) {
            throw this.proposalFailure(error);
          }
          // This one status covers a chaincode that threw, one that is down, and endorsers that
          // differ. Evaluating tells them apart.
          await this.evaluate(target, name, args);
          throw new Disagreement(`${this.name}: ${explain(error)}`, { cause: error });
        });
    return {
      transaction: endorsed.getTransactionId(),
      result: textOf(endorsed.getResult()),
      payload() {
        const prepared = gatewayProtos.PreparedTransaction.deserializeBinary(endorsed.getBytes());
        return present(prepared.getEnvelope()).getPayload_asU8();
      },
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
    const { mspId, certificate } = this.settings.credentials;
    const request = new gatewayProtos.CommitStatusRequest();
    request.setChannelId(channel);
    request.setTransactionId(transaction);
    request.setIdentity(writeIdentity(mspId, certificate));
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
          payload: textOf(event.payload),
        };
      }
    } catch (error) {
      throw this.failure(hasStatus(error, REFUSED) ? 'rejected' : 'unavailable', error);
    } finally {
      signal.removeEventListener('abort', close);
      close();
    }
  }

  reconsider(why?: { blamesWitness: boolean }): void {
    this.witnesses.reconsider(why);
  }

  close(): void {
    this.gateway.close();
    this.endorser.close();
    this.witnesses.close();
  }

  private async withWitness(proposal: Proposal, config: ChannelConfig): Promise<Transaction> {
    const signed = this.signed(proposal);
    const own = this.endorser.propose(signed, this.settings.deadlines.proposalMs);
    const answering = own.then(({ answer }) => answer);
    const second = await this.witnesses.cosign(config, signed, answering);
    const payload = writeTransaction({
      ...questionIn(signed.bytes),
      answer: second.answer,
      endorsements: [await own, second],
    });
    const prepared = filled(new gatewayProtos.PreparedTransaction(), {
      transactionId: proposal.getTransactionId(),
      envelope: filled(new common.Envelope(), { payload }),
    });
    return this.gateway.newTransaction(prepared.serializeBinary());
  }

  private signed(proposal: Proposal): SignedProposal {
    // With `hash.none`, the digest is the proposal itself.
    const bytes = proposal.getDigest();
    return { bytes, signature: this.settings.credentials.sign(bytes) };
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

/** A peer that refuses to say how it stands is of no use, but another may be. */
function asUnavailable(cause: unknown): never {
  if (cause instanceof LedgerError && cause.failure === 'unavailable') throw cause;
  throw new LedgerError('unavailable', messageOf(cause), { cause });
}

function hasStatus(error: unknown, codes: readonly number[]): error is GatewayError {
  return error instanceof GatewayError && codes.includes(error.code);
}

function explain(error: unknown): string {
  const details = error instanceof GatewayError ? error.details : [];
  return [messageOf(error), ...new Set(details.map((detail) => detail.message))].join('; ');
}
