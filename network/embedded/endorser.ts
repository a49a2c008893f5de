import type { Contract } from '../../chaincode/runtime/contract-api';
import type { BulkCalls, Host } from '../../chaincode/runtime/host';
import { byChannel, type Channel, CHANNELS, DEFAULT_CHANNEL_NAMES } from '../../protocol/channels';
import { messageOf } from '../../support/errors';
import { LedgerError } from '../ledger';
import type { Endorsed, Proposal } from './block';
import type { CommitLock } from './commit-lock';
import { type Answer, type Dispatch, dispatcher } from './dispatch';
import { EMBEDDED_MSP_ID } from './identities';
import { type Reads, Simulation } from './simulation';
import type { Store } from './store';
import { createBulkCalls, createClientIdentity, createStub, type Stub } from './stub';

/**
 * Which chaincodes have called which. A peer holds a channel's read lock through each call, so a
 * cycle deadlocks it even when different transactions make up the cycle. This refuses the call that
 * would close one, whether or not the others are still running.
 */
class CallGraph {
  private readonly callees = byChannel(() => new Set<Channel>());

  add(caller: Channel, callee: Channel): void {
    if (this.callees[caller].has(callee)) return;
    const back = this.path(callee, caller);
    if (back) {
      const cycle = [caller, ...back].join(' -> ');
      throw new Error(`Chaincode calls form a cycle, which would hang a peer: ${cycle}`);
    }
    this.callees[caller].add(callee);
  }

  private path(from: Channel, to: Channel): Channel[] | undefined {
    if (from === to) return [to];
    for (const next of this.callees[from]) {
      const rest = this.path(next, to);
      if (rest) return [from, ...rest];
    }
    return undefined;
  }
}

export type Contracts = Readonly<Record<Channel, new (host: Host) => Contract>>;

export interface EndorserOptions {
  contracts: Contracts;
  bulk: boolean;
  executeTimeoutMs: number;
}

export interface Endorsement {
  transaction: Endorsed;
  reads: Reads;
}

type ChaincodeResponse = Awaited<ReturnType<Stub['invokeChaincode']>>;

/** Runs the four contracts against committed state, and changes nothing. */
export class Endorser {
  private readonly chaincodes: Record<Channel, Dispatch>;
  private readonly bulkCalls = new WeakMap<Stub, BulkCalls>();
  private readonly calls = new CallGraph();

  constructor(
    private readonly store: Store,
    private readonly locks: Record<Channel, CommitLock>,
    private readonly options: EndorserOptions,
  ) {
    const host: Host = { operatorMspId: EMBEDDED_MSP_ID };
    if (options.bulk) host.bulkCalls = (stub) => this.bulkCalls.get(stub);
    this.chaincodes = byChannel((channel) => dispatcher(new options.contracts[channel](host)));
  }

  /** The caller must share the channel's lock. */
  async endorse(channel: Channel, proposal: Proposal): Promise<Endorsement> {
    try {
      const { answer, simulation } = await this.execute(channel, proposal);
      if (!answer.ok) throw new Error(answer.message);
      const { reads, writes, event } = simulation;
      return {
        transaction: { ...proposal, result: answer.result.toString(), writes, event },
        reads,
      };
    } catch (cause) {
      throw new LedgerError('rejected', messageOf(cause), { cause });
    }
  }

  /** Throws where the peer fails the call; what the contract throws is in the answer. */
  private async execute(
    channel: Channel,
    call: Proposal,
  ): Promise<{ answer: Answer; simulation: Simulation }> {
    const simulation = new Simulation(this.store.state(channel), this.options.executeTimeoutMs);
    // Arguments travel as UTF-8, which has no lone surrogates.
    const proposal = { ...call, args: call.args.map((arg) => Buffer.from(arg).toString()) };

    const invoke: Stub['invokeChaincode'] = async (chaincode, [name = '', ...args], target) => {
      simulation.carry('A call to another chaincode', [name, ...args]);
      const callee = findChaincode(chaincode, target || DEFAULT_CHANNEL_NAMES[channel].channel);
      this.calls.add(channel, callee);
      return this.callAcross(callee, { ...proposal, name, args });
    };
    const stub = createStub(simulation, DEFAULT_CHANNEL_NAMES[channel].channel, proposal, invoke);
    this.bulkCalls.set(stub, createBulkCalls(simulation));

    const answer = await simulation.run(async () => {
      // The message holds the arguments twice: bare, and inside the signed proposal.
      simulation.carry('The proposal', [proposal.name, ...proposal.args, ...proposal.args]);
      const given = await this.chaincodes[channel](stub, createClientIdentity(proposal.creator));
      if (given.ok) simulation.carry('The result', [given.result, simulation.event?.payload ?? '']);
      return given;
    });
    return { answer, simulation };
  }

  /** The callee's writes, event and reads are all dropped. */
  private async callAcross(callee: Channel, proposal: Proposal): Promise<ChaincodeResponse> {
    const { answer } = await this.locks[callee].share(() => this.execute(callee, proposal));
    return answer.ok
      ? { status: 200, message: '', payload: answer.result }
      : { status: 500, message: answer.message, payload: Buffer.alloc(0) };
  }
}

function findChaincode(chaincodeName: string, channelName: string): Channel {
  const found = CHANNELS.find((candidate) => {
    const { channel, chaincode } = DEFAULT_CHANNEL_NAMES[candidate];
    return channel === channelName && chaincode === chaincodeName;
  });
  if (!found) throw new Error(`There is no chaincode ${chaincodeName} on channel ${channelName}`);
  return found;
}
