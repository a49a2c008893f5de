import { setMaxListeners } from 'node:events';
import {
  byChannel,
  CHANNELS,
  READS_FROM,
  type Channel,
  type ChannelNames,
} from '../../../protocol/channels';
import { doubling, retry } from '../../../support/retry';
import { LedgerError } from '../../ledger';
import { Heights } from './heights';
import { ForeignPeer } from './own-organisation';
import { Disagreement, isUnavailable, type PeerLink } from './peer-link';

/** No further peer is tried for a call that has already taken this long. */
const FAILOVER_MS = 10_000;
/** A call that takes this long makes the pool check that the peer is still there. */
const SUSPICION_MS = 500;
const FIRST_DISAGREEMENT_PAUSE_MS = 10;
const LONGEST_DISAGREEMENT_PAUSE_MS = 320;
/** Endorsers that are a block apart for a moment agree within so many tries. */
const USUAL_DISAGREEMENTS = 3;

/** The peer in use. A new one of these is made each time that the pool changes peer. */
export interface ActivePeer {
  link: PeerLink;
  /** Aborts when the pool moves on or closes. */
  ended: AbortSignal;
}

interface ActivePeerState extends ActivePeer {
  index: number;
  end(): void;
  surveys: Partial<Record<Channel, Promise<void>>>;
}

/**
 * Sends every call to one peer for as long as it works, because only the same peer is sure to
 * show on one channel what was just committed on another. A peer that takes over must first reach
 * all that this client has seen and all that the other peers have.
 */
export class PeerPool {
  readonly heights: Record<Channel, Heights>;
  private readonly silent = new Set<PeerLink>();
  private active: ActivePeerState;
  private closed = false;

  constructor(
    private readonly links: readonly PeerLink[],
    preferred: number,
    names: ChannelNames,
    /** How long an endorser may take to commit what another has. */
    private readonly commitMs: number,
  ) {
    this.heights = byChannel((channel) => new Heights(names[channel].channel, links, this.silent));
    this.active = this.activate(preferred);
  }

  get current(): ActivePeer {
    return this.active;
  }

  /** Runs a call that is safe to repeat on a peer that is up to date, until its endorsers agree. */
  use<T>(channel: Channel, call: (link: PeerLink) => Promise<T>): Promise<T> {
    const deadline = performance.now() + this.commitMs;
    return retry(
      () => this.tryEachPeer(channel, call),
      (error, failures) => {
        if (!(error instanceof Disagreement) || performance.now() > deadline) return undefined;
        // It may be this peer that is behind.
        if (failures >= USUAL_DISAGREEMENTS) {
          for (const read of [channel, ...READS_FROM[channel]]) this.recheckHeights(read);
        }
        return doubling(failures, FIRST_DISAGREEMENT_PAUSE_MS, LONGEST_DISAGREEMENT_PAUSE_MS);
      },
    );
  }

  private async tryEachPeer<T>(channel: Channel, call: (link: PeerLink) => Promise<T>): Promise<T> {
    const deadline = performance.now() + FAILOVER_MS;
    let ownFailure: LedgerError | undefined;
    for (let tries = 1; ; tries++) {
      this.assertOpen();
      const { active } = this;
      try {
        await this.bringUpToDate(active, channel);
        return await this.watched(active, channel, call(active.link));
      } catch (error) {
        if (!isUnavailable(error) || error instanceof Disagreement) throw error;
        this.leave(active);
        if (!(error instanceof ForeignPeer)) ownFailure = error;
        if (tries >= this.links.length || performance.now() > deadline) throw ownFailure ?? error;
      }
    }
  }

  async catchUp(channel: Channel): Promise<void> {
    this.assertOpen();
    // An only peer has no other to be behind.
    if (this.links.length === 1) return;
    const survey = this.heights[channel].survey();
    await survey;
    this.active.surveys[channel] ??= survey;
    await this.use(channel, () => Promise.resolve());
  }

  /**
   * A paused peer keeps its connections open, so a slow call is checked with a quick one. Fails as
   * `unavailable` once the peer has gone, which says nothing of what the call has done.
   * With `needsBlocks`, a peer that others have left behind counts as gone too.
   */
  async watched<T>(
    { link, ended }: ActivePeer,
    channel: Channel,
    call: Promise<T>,
    { needsBlocks = false } = {},
  ): Promise<T> {
    if (this.links.length === 1) return call;
    let timer: NodeJS.Timeout | undefined;
    const gone = new Promise<never>((_, reject) => {
      timer = setInterval(() => {
        // Another caller has already waited for it, and moved the pool on.
        if (ended.aborted && this.silent.has(link)) {
          reject(new LedgerError('unavailable', `${link.name} has stopped answering`));
          return;
        }
        const heights = this.heights[channel];
        if (needsBlocks) heights.survey().catch(() => undefined);
        heights.ask(link).then(() => {
          if (!needsBlocks || !heights.isStalled(link)) return;
          reject(new LedgerError('unavailable', `${link.name} gets no blocks`));
        }, reject);
      }, SUSPICION_MS);
    });
    try {
      return await Promise.race([call, gone]);
    } finally {
      clearInterval(timer);
    }
  }

  /** Moves to the peer that lacks least, unless another caller has already left this one. */
  leave(active: ActivePeer): void {
    if (active !== this.active || this.closed) return;
    const left = this.active;
    const lagOf = (index: number): number =>
      CHANNELS.reduce((sum, channel) => sum + this.heights[channel].lag(this.linkAt(index)), 0);
    const [best] = this.links
      .map((_, step) => (left.index + step + 1) % this.links.length)
      .slice(0, -1)
      .filter((index) => !this.silent.has(this.linkAt(index)))
      .sort((a, b) => lagOf(a) - lagOf(b));
    this.active = this.activate(best ?? (left.index + 1) % this.links.length);
    left.end();
  }

  /** Has the next call compare the current peer with the others, in case it has fallen behind. */
  recheckHeights(channel: Channel): void {
    this.active.surveys[channel] = undefined;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.active.end();
    for (const link of this.links) link.close();
  }

  private assertOpen(): void {
    if (this.closed) throw new LedgerError('unavailable', 'The ledger is closed');
  }

  private async bringUpToDate(active: ActivePeerState, channel: Channel): Promise<void> {
    const reachOn = async (read: Channel): Promise<void> => {
      await (active.surveys[read] ??= this.heights[read].survey());
      await this.heights[read].reach(active.link);
    };
    await Promise.all([channel, ...READS_FROM[channel]].map(reachOn));
  }

  private activate(index: number): ActivePeerState {
    const ending = new AbortController();
    // Each event stream listens, and there may be any number of them.
    setMaxListeners(0, ending.signal);
    const end = (): void => ending.abort();
    return { index, link: this.linkAt(index), ended: ending.signal, end, surveys: {} };
  }

  private linkAt(index: number): PeerLink {
    const link = this.links[index];
    if (!link) throw new RangeError(`There is no peer ${index}`);
    return link;
  }
}
