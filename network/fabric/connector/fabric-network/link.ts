import { setMaxListeners } from 'node:events';
import { common, peer } from '@hyperledger/fabric-protos';
import type { Proposal, ServiceHandler } from 'fabric-common';
import { SetupError } from '../../../../protocol/setup-error';
import { LedgerError, type LedgerEvent } from '../../../ledger';
import { messageOf } from '../../../../support/errors';
import { ChannelConfig } from '../../channel/config';
import { present } from '../../channel/message';
import { questionIn, writeTransaction } from '../../channel/transaction';
import type { SignedProposal } from '../endorser';
import { CONFIG_QUERY, configIn, organisationCheck } from '../own-organisation';
import type { ConfigAnswer, OrganisationCheck } from '../own-organisation';
import type { Endorsed, LinkSettings, PeerLink, Target, Verdict } from '../peer-link';
import { Witnesses } from '../witnesses';
import { deliveries, type Subscription } from './deliveries';
import { Endorsements } from './endorsements';
import { EndorsingPeer, type ProposalAnswer } from './endorsing-peer';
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
  const witnesses = new Witnesses(settings);
  const own = settings.peers.map((node) => new EndorsingPeer(session, node));
  const all = [...own, ...settings.otherPeers.map((node) => new EndorsingPeer(session, node))];
  return own.map((endorser) => {
    const others = all.filter((other) => other !== endorser);
    const endorsements = new Endorsements(endorser, others, settings.deadlines.proposalMs);
    return new NetworkLink(session, endorser, endorsements, orderers, witnesses);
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
    private readonly witnesses: Witnesses,
  ) {
    this.name = endorser.node.name;
    const { credentials } = session.settings;
    this.requireOwn = organisationCheck(this.name, credentials, async (channel) => {
      const signed = await this.askConfig(channel);
      if (!new ChannelConfig(configIn(signed)).isBft) return signed;
      throw new LedgerError(
        'unavailable',
        `${channel} has SmartBFT orderers, each of which must be sent every transaction. fabric-network sends it to one, so leave --sdk out.`,
      );
    });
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
    const answers = await this.gather(target, proposal);
    // The SDK builds a transaction only from answers that came back through `send`.
    const handler = { endorse: () => Promise.resolve(answers) } as unknown as ServiceHandler;
    await proposal.send({ handler });

    return {
      transaction: proposal.getTransactionId(),
      result: answers[0].response.payload.toString(),
      payload: () =>
        writeTransaction({
          ...questionIn(signedForm(proposal).bytes),
          answer: present(answers[0].payload),
          endorsements: answers.flatMap(({ endorsement }) => endorsement ?? []),
        }),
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

  reconsider(why?: { blamesWitness: boolean }): void {
    this.witnesses.reconsider(why);
  }

  close(): void {
    this.closing.abort();
    this.session.close();
    this.witnesses.close();
  }

  private async gather(
    target: Target,
    proposal: Proposal,
  ): Promise<[ProposalAnswer, ...ProposalAnswer[]]> {
    const { channel } = target;
    const config = await this.witnesses.on(channel, () => this.askConfig(channel).then(configIn));
    if (!config) {
      return this.endorsements.gather(target, proposal).catch((error: unknown) => {
        // The channel may just have gained its first witness.
        this.reconsider();
        throw error;
      });
    }
    const own = this.endorser.propose(proposal, this.session.settings.deadlines.proposalMs);
    const answering = own.then(({ payload }) => present(payload));
    const second = await this.witnesses.cosign(config, signedForm(proposal), answering);
    const endorsement = {
      endorser: Buffer.from(second.endorser),
      signature: Buffer.from(second.signature),
    };
    return [await own, { ...(await own), endorsement }];
  }

  private async askConfig(channel: string): Promise<ConfigAnswer> {
    const query = this.session.channel(channel).newQuery(CONFIG_QUERY.chaincode);
    this.sign(query, CONFIG_QUERY.name, [channel]);
    try {
      const { heightMs } = this.session.settings.deadlines;
      const { payload = Buffer.of(), endorsement } = await this.endorser.propose(query, heightMs);
      const { endorser = Buffer.of(), signature = Buffer.of() } = endorsement ?? {};
      return { proposal: signedForm(query).bytes, answer: payload, endorser, signature };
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

function signedForm(proposal: Proposal): SignedProposal {
  const signed = proposal.getSignedProposal() as { proposal_bytes: Buffer; signature: Buffer };
  return { bytes: signed.proposal_bytes, signature: signed.signature };
}
