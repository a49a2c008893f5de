import { setTimeout as sleep } from 'node:timers/promises';
import { common } from '@hyperledger/fabric-protos';
import { byChannel, type Channel, type ChannelNames, CHANNELS } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';
import { connectionTo, type MarketAddress } from '../../network/fabric/market-address';
import { messageOf } from '../../support/errors';
import { readBlock } from './fabric-block';
import { openPeers, type PeerReader } from './fabric-peer';
import { SignatureCheck } from './fabric-signatures';
import { compareFabricState } from './fabric-state';
import type { Replayed } from './replayed';
import type { Head, Signatures } from './report';
import type { RecordedBlock, Source, StateDifference } from './source';

const BLOCKS_AHEAD = 4;
/** How long a peer may stay at one height, short of a block that another has. */
const STALL_MS = 15_000;
const POLL_MS = 50;

/** Takes any identity that may read the four channels. */
export async function openFabricSource(address: MarketAddress): Promise<Source> {
  const connection = connectionTo(address, 'gateway');
  return cutFabric(openPeers(connection), connection.names, address.peer);
}

/**
 * Chooses the last block to audit on each channel: the greatest height of any peer. A channel is
 * measured before those that it reads from, so all that its endorsers saw is included. Closes the
 * peers if it fails.
 */
export async function cutFabric(
  peers: readonly PeerReader[],
  names: ChannelNames,
  wanted?: string | number,
): Promise<Source> {
  let chosen: PeerReader | undefined;
  try {
    let answering = peers;
    const heads = {} as Record<Channel, Head>;
    for (const channel of CHANNELS.toReversed()) {
      const answers = await survey(answering, names[channel].channel);
      answering = answers.map(([peer]) => peer);
      heads[channel] = answers
        .map(([, head]) => head)
        .reduce((a, b) => (b.block > a.block ? b : a));
    }
    chosen = choose(peers, answering, wanted);
    return new FabricSource(chosen, names, heads);
  } finally {
    for (const peer of peers) if (peer !== chosen) peer.close();
  }
}

async function headOf(peer: PeerReader, channel: string): Promise<Head> {
  const reply = await peer.call({ channel, chaincode: 'qscc' }, 'GetChainInfo', [channel]);
  const info = common.BlockchainInfo.deserializeBinary(reply);
  const hash = Buffer.from(info.getCurrentblockhash_asU8()).toString('hex');
  return { block: info.getHeight() - 1, hash };
}

async function survey(
  peers: readonly PeerReader[],
  channel: string,
): Promise<[PeerReader, Head][]> {
  const results = await Promise.allSettled(
    peers.map(async (peer): Promise<[PeerReader, Head]> => [peer, await headOf(peer, channel)]),
  );
  const answers = results.flatMap((result) =>
    result.status === 'fulfilled' ? [result.value] : [],
  );
  if (answers.length > 0) return answers;
  const reasons = results.map((result) => messageOf((result as PromiseRejectedResult).reason));
  throw new SetupError(`No peer answers on ${channel}.\n${reasons.join('\n')}`);
}

function choose(
  peers: readonly PeerReader[],
  answering: readonly PeerReader[],
  wanted: string | number | undefined,
): PeerReader {
  const isWanted = (peer: PeerReader): boolean =>
    wanted === undefined || peer.name === wanted || `${peers.indexOf(peer)}` === `${wanted}`;
  const chosen = answering.find(isWanted);
  if (chosen) return chosen;
  const names = answering.map(({ name }) => name).join(', ');
  throw new SetupError(`No peer ${String(wanted)} answers. Those that do are: ${names}.`);
}

/** One peer's blocks and state. */
class FabricSource implements Source {
  readonly kind = 'fabric';
  readonly start: Head = { block: 0, hash: '' };
  private readonly checks: Record<Channel, SignatureCheck>;

  constructor(
    private readonly peer: PeerReader,
    readonly names: ChannelNames,
    readonly heads: Record<Channel, Head>,
  ) {
    this.checks = byChannel((channel) => new SignatureCheck(names[channel]));
  }

  signatures(channel: Channel): Signatures {
    return this.checks[channel].summary;
  }

  async *blocks(channel: Channel): AsyncGenerator<RecordedBlock> {
    const last = this.heads[channel].block;
    await this.reach(channel, last);
    yield* this.between(channel, 0, last);
  }

  compareState(channel: Channel, replayed: Replayed): Promise<StateDifference | undefined> {
    const target = this.names[channel];
    return compareFabricState(channel, replayed, this.heads[channel], {
      query: async (name, argument) =>
        Buffer.from(await this.peer.call(target, name, [argument])).toString(),
      blocksAfter: async ({ block }) =>
        this.between(channel, block + 1, (await headOf(this.peer, target.channel)).block),
    });
  }

  close(): void {
    this.peer.close();
  }

  private async *between(
    role: Channel,
    first: number,
    last: number,
  ): AsyncGenerator<RecordedBlock> {
    const { channel } = this.names[role];
    const asked: Promise<Uint8Array>[] = [];
    for (let number = first; number <= last; number++) {
      for (let next = number + asked.length; next <= last && asked.length < BLOCKS_AHEAD; next++) {
        const args = [channel, String(next)];
        const reply = this.peer.call({ channel, chaincode: 'qscc' }, 'GetBlockByNumber', args);
        // It is awaited later, unless the audit has ended by then.
        reply.catch(() => undefined);
        asked.push(reply);
      }
      for (const reply of asked.splice(0, 1))
        yield readBlock(await reply, number, this.checks[role]);
    }
  }

  private async reach(role: Channel, last: number): Promise<void> {
    const { channel } = this.names[role];
    for (let reached = -1, advancedAt = Date.now(); ;) {
      const { block } = await headOf(this.peer, channel);
      if (block >= last) return;
      if (block > reached) [reached, advancedAt] = [block, Date.now()];
      if (Date.now() - advancedAt > STALL_MS) {
        throw new SetupError(
          `${this.peer.name} stays at block ${block} of ${last} on ${channel}. Name another with --peer.`,
        );
      }
      await sleep(POLL_MS);
    }
  }
}
