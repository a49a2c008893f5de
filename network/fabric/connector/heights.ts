import { setTimeout as sleep } from 'node:timers/promises';
import { coalesce } from '../../../support/coalesce';
import { LedgerError } from '../../ledger';
import { messageOf } from '../../../support/errors';
import type { PeerLink } from './peer-link';

/** How long a survey waits for a peer before it counts it as unreachable. */
const SURVEY_PATIENCE_MS = 1000;
/** How long a peer may stay at one height, below the floor, before another is preferred. */
const STALL_MS = 900;
/** How long a peer that is advancing may take to reach the floor. */
const REACH_MS = 3000;
const POLL_MS = 10;

/** How far each peer has come on one channel, and how far a peer must be to serve this client. */
export class Heights {
  /** Raises the floor to what any reachable peer has committed. */
  readonly survey = coalesce(() => this.askEveryone());
  /** When the floor last rose. */
  raisedAt = 0;
  private highest = 0;
  /** For each peer that is below the floor, since when it has been there without advancing. */
  private readonly waitingSince = new Map<PeerLink, number>();
  private readonly known = new Map<PeerLink, number>();
  private readonly asking = new Map<PeerLink, Promise<void>>();

  /** `silent` holds the peers that have failed to answer in time, on any channel. */
  constructor(
    private readonly channel: string,
    private readonly links: readonly PeerLink[],
    private readonly silent: Set<PeerLink>,
  ) {}

  /** The greatest height seen anywhere. Reading from a peer below it would go back in time. */
  get floor(): number {
    return this.highest;
  }

  saw(link: PeerLink, height: number): void {
    if (height > this.heightOf(link)) {
      this.known.set(link, height);
      this.waitingSince.delete(link);
    }
    if (height > this.highest) [this.highest, this.raisedAt] = [height, performance.now()];
  }

  /** How many blocks a peer is known to lack. */
  lag(link: PeerLink): number {
    return this.highest - this.heightOf(link);
  }

  /** Whether a peer, when last asked, had long been behind and not moved: its orderer may hang. */
  isStalled(link: PeerLink): boolean {
    return performance.now() - (this.waitingSince.get(link) ?? Infinity) > STALL_MS;
  }

  /** Asks a peer for its height, or joins the question that is already on its way. */
  ask(link: PeerLink): Promise<void> {
    let answer = this.asking.get(link);
    if (!answer) {
      answer = this.askAfresh(link).finally(() => this.asking.delete(link));
      this.asking.set(link, answer);
    }
    return answer;
  }

  /** Resolves once the peer is at the floor as it is now. */
  async reach(link: PeerLink): Promise<void> {
    const wanted = this.highest;
    const started = performance.now();
    while (this.heightOf(link) < wanted) {
      await this.ask(link);
      if (this.heightOf(link) >= wanted) return;

      if (this.isStalled(link) || performance.now() - started > REACH_MS) {
        const behind = wanted - this.heightOf(link);
        const message = `${link.name} is ${behind} blocks behind on ${this.channel}`;
        throw new LedgerError('unavailable', message);
      }
      await sleep(POLL_MS);
    }
  }

  private async askEveryone(): Promise<void> {
    const awaited = new Set(this.links.filter((link) => !this.silent.has(link)));
    const expected = [...awaited].map((link) =>
      this.askAfresh(link).finally(() => awaited.delete(link)),
    );
    // Nobody waits for these, but an answer puts the peer back among the others.
    const hopedFor = [...this.silent].map((link) => this.ask(link));
    try {
      await Promise.any([...expected, ...hopedFor]);
    } catch (error) {
      const reasons = (error as AggregateError).errors.map(messageOf).join('; ');
      throw new LedgerError('unavailable', `No peer answers on ${this.channel}: ${reasons}`);
    }

    let timer: NodeJS.Timeout | undefined;
    const patience = new Promise((resolve) => (timer = setTimeout(resolve, SURVEY_PATIENCE_MS)));
    await Promise.race([Promise.allSettled(expected), patience]);
    clearTimeout(timer);
    for (const link of awaited) this.silent.add(link);
  }

  private async askAfresh(link: PeerLink): Promise<void> {
    const started = performance.now();
    try {
      this.saw(link, await link.height(this.channel));
      this.silent.delete(link);
      if (this.lag(link) > 0 && !this.waitingSince.has(link)) {
        this.waitingSince.set(link, performance.now());
      }
    } catch (error) {
      // Otherwise the survey that follows a change of peer would wait for it all over again.
      if (performance.now() - started >= SURVEY_PATIENCE_MS) this.silent.add(link);
      throw error;
    }
  }

  private heightOf(link: PeerLink): number {
    return this.known.get(link) ?? 0;
  }
}
