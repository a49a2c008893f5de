import { setMaxListeners } from 'node:events';
import { byChannel, READS_FROM, type Channel, type ChannelNames } from '../../../protocol/channels';
import { fewAttempts, retry } from '../../../support/retry';
import { LedgerError } from '../../ledger';
import { Heights } from './heights';
import { ForeignPeer } from './own-organisation';
import { Disagreement, isUnavailable, type PeerLink } from './peer-link';

/** No further peer is tried for a call that has already taken this long. */
const FAILOVER_MS = 10_000;
/** A call that takes this long makes the pool check that the peer is still there. */
const SUSPICION_MS = 500;
const DISAGREEMENT_TRIES = 10;
const DISAGREEMENT_PAUSE_MS = 20;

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
  ) {
    this.heights = byChannel((channel) => new Heights(names[channel].channel, links, this.silent));
    this.active = this.activate(preferred);
  }

  get current(): ActivePeer {
    return this.active;
  }

  /** Runs a call that is safe to repeat on a peer that is up to date, trying each peer once. */
  async use<T>(channel: Channel, call: (link: PeerLink) => Promise<T>): Promise<T> {
    const deadline = performance.now() + FAILOVER_MS;
    let ownFailure: LedgerError | undefined;
    for (let tries = 1; ; tries++) {
      this.assertOpen();
      const { active } = this;
      try {
        await this.bringUpToDate(active, channel);
        return await this.watched(active, channel, untilAgreed(active.link, call));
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
   */
  async watched<T>({ link, ended }: ActivePeer, channel: Channel, call: Promise<T>): Promise<T> {
    if (this.links.length === 1) return call;
    let timer: NodeJS.Timeout | undefined;
    const gone = new Promise<never>((_, reject) => {
      timer = setInterval(() => {
        // Another caller has already waited for it, and moved the pool on.
        if (ended.aborted && this.silent.has(link)) {
          reject(new LedgerError('unavailable', `${link.name} has stopped answering`));
        } else {
          this.heights[channel].ask(link).catch(reject);
        }
      }, SUSPICION_MS);
    });
    try {
      return await Promise.race([call, gone]);
    } finally {
      clearInterval(timer);
    }
  }

  /** Moves to the next peer, unless another caller has already left this one. */
  leave(active: ActivePeer): void {
    if (active !== this.active || this.closed) return;
    const left = this.active;
    const others = this.links.map((_, step) => (left.index + step + 1) % this.links.length);
    const responsive = others.slice(0, -1).find((index) => !this.silent.has(this.linkAt(index)));
    this.active = this.activate(responsive ?? (left.index + 1) % this.links.length);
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

function untilAgreed<T>(link: PeerLink, call: (link: PeerLink) => Promise<T>): Promise<T> {
  const mayPass = (error: unknown): boolean => error instanceof Disagreement;
  return retry(() => call(link), fewAttempts(DISAGREEMENT_TRIES, DISAGREEMENT_PAUSE_MS, mayPass));
}
