import { setMaxListeners } from 'node:events';
import { common, peer } from '@hyperledger/fabric-protos';
import type { Proposal, ServiceHandler } from 'fabric-common';
import { SetupError } from '../../../../protocol/setup-error';
import { LedgerError, type LedgerEvent } from '../../../ledger';
import { messageOf } from '../../../../support/errors';
import { CONFIG_QUERY, organisationCheck } from '../own-organisation';
import type { OrganisationCheck, SignedAnswer } from '../own-organisation';
import type { Endorsed, LinkSettings, PeerLink, Target, Verdict } from '../peer-link';
import { deliveries, type Subscription } from './deliveries';
import { Endorsements } from './endorsements';
import { EndorsingPeer } from './endorsing-peer';
import { Orderers } from './orderers';
import { failureAt, Session } from './session';
import { codeOf, Verdicts } from './verdicts';

const ANY_EVENT_NAME = '.*';

/** Links to peers through `fabric-network`, which gathers endorsements and orders by itself. */
export async function openLinks(settings: LinkSettings): Promise<PeerLink[]> {
  if (settings.orderers.length === 0) {
    throw new SetupError('fabric-network needs a connection profile that lists the orderers.');
  }
  const session = await Session.open(settings);
  const orderers = new Orderers(session);
  const own = settings.peers.map((node) => new EndorsingPeer(session, node));
  const all = [...own, ...settings.otherPeers.map((node) => new EndorsingPeer(session, node))];
  return own.map((endorser) => {
    const others = all.filter((other) => other !== endorser);
    const endorsements = new Endorsements(endorser, others, settings.deadlines.proposalMs);
    return new NetworkLink(session, endorser, endorsements, orderers);
  });
}

class NetworkLink implements PeerLink {
  readonly name: string;
  private readonly verdicts = new Map<string, Verdicts>();
  private readonly closing = new AbortController();
  private readonly requireOwn: OrganisationCheck;

  constructor(
    private readonly session: Session,
    private readonly endorser: EndorsingPeer,
    private readonly endorsements: Endorsements,
    private readonly orderers: Orderers,
  ) {
    this.name = endorser.node.name;
    const { credentials } = session.settings;
    this.requireOwn = organisationCheck(this.name, credentials, (on) => this.askConfig(on));
    setMaxListeners(0, this.closing.signal);
  }

  async height(channel: string): Promise<number> {
    await this.requireOwn(channel);
    const query = this.session.channel(channel).newQuery('qscc');
    this.sign(query, 'GetChainInfo', [channel]);
    try {
      const { heightMs } = this.session.settings.deadlines;
      const { response } = await this.endorser.propose(query, heightMs);
      return common.BlockchainInfo.deserializeBinary(response.payload).getHeight();
    } catch (error) {
      throw new LedgerError('unavailable', messageOf(error), { cause: error });
    }
  }

  async evaluate(target: Target, name: string, args: readonly string[]): Promise<string> {
    await this.requireOwn(target.channel);
    const query = this.session.channel(target.channel).newQuery(target.chaincode);
    this.sign(query, name, args);
    const { proposalMs } = this.session.settings.deadlines;
    return (await this.endorser.propose(query, proposalMs)).response.payload.toString();
  }

  async endorse(target: Target, name: string, args: readonly string[]): Promise<Endorsed> {
    await this.requireOwn(target.channel);
    const proposal = this.session.channel(target.channel).newEndorsement(target.chaincode);
    this.sign(proposal, name, args);
    const answers = await this.endorsements.gather(target, proposal);
    // The SDK builds a transaction only from answers that came back through `send`.
    const handler = { endorse: () => Promise.resolve(answers) } as unknown as ServiceHandler;
    await proposal.send({ handler });

    return {
      transaction: proposal.getTransactionId(),
      result: answers[0].response.payload.toString(),
      order: () => {
        const commit = proposal.newCommit();
        this.session.sign(commit, (identity) => commit.build(identity));
        return this.orderers.broadcast(commit);
      },
    };
  }

  async verdict(channel: string, transaction: string, timeoutMs: number): Promise<Verdict> {
    await this.requireOwn(channel);
    try {
      return await this.verdictsOn(channel).of(transaction, timeoutMs);
    } catch (error) {
      throw failureAt(this.name, 'unavailable', error);
    }
  }

  async *events(target: Target, block: number, signal: AbortSignal): AsyncIterable<LedgerEvent> {
    await this.requireOwn(target.channel);
    const subscription: Subscription = {
      channel: target.channel,
      blockType: 'full',
      startBlock: block,
      listen: (service, callback) =>
        service.registerChaincodeListener(target.chaincode, ANY_EVENT_NAME, callback, {}),
    };
    try {
      const blocks = deliveries(this.session, this.endorser.node, subscription, signal);
      for await (const { blockNumber, chaincodeEvents = [] } of blocks) {
        for (const { status, transactionId, eventName, payload } of chaincodeEvents) {
          if (codeOf(status) !== peer.TxValidationCode.VALID) continue;
          yield {
            block: blockNumber.toNumber(),
            transaction: transactionId,
            name: eventName,
            payload: payload.toString(),
          };
        }
      }
    } catch (error) {
      throw failureAt(this.name, 'unavailable', error);
    }
  }

  close(): void {
    this.closing.abort();
    this.session.close();
  }

  private async askConfig(channel: string): Promise<SignedAnswer> {
    const query = this.session.channel(channel).newQuery(CONFIG_QUERY.chaincode);
    this.sign(query, CONFIG_QUERY.name, [channel]);
    try {
      const { heightMs } = this.session.settings.deadlines;
      const { payload = Buffer.of(), endorsement } = await this.endorser.propose(query, heightMs);
      const { proposal_bytes } = query.getSignedProposal() as { proposal_bytes: Buffer };
      const { endorser = Buffer.of(), signature = Buffer.of() } = endorsement ?? {};
      return { proposal: proposal_bytes, payload, endorser, signature };
    } catch (error) {
      throw new LedgerError('unavailable', messageOf(error), { cause: error });
    }
  }

  private sign(proposal: Proposal, fcn: string, args: readonly string[]): void {
    this.session.sign(proposal, (identity) => proposal.build(identity, { fcn, args: [...args] }));
  }

  private verdictsOn(channel: string): Verdicts {
    const listen: Subscription['listen'] = (service, callback) =>
      service.registerBlockListener(callback, { unregister: false });
    let verdicts = this.verdicts.get(channel);
    if (!verdicts) {
      verdicts = new Verdicts({
        height: () => this.height(channel),
        filteredBlocks: (startBlock) => {
          const subscription = { channel, blockType: 'filtered', startBlock, listen } as const;
          return deliveries(this.session, this.endorser.node, subscription, this.closing.signal);
        },
      });
      this.verdicts.set(channel, verdicts);
    }
    return verdicts;
  }
}
