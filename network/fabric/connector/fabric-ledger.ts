import type { Channel, ChannelNames } from '../../../protocol/channels';
import { pause, retry } from '../../../support/retry';
import { ClockError } from '../../clock-error';
import { LedgerError } from '../../ledger';
import type { Commit, EventPosition, Ledger, LedgerEvent } from '../../ledger';
import { messageOf } from '../../../support/errors';
import { followEvents, nextPosition, type FixedPosition } from './follow-events';
import { isUnavailable, type Endorsed, type PeerLink, type Verdict } from './peer-link';
import { PeerPool } from './peer-pool';

// Values of Fabric's TxValidationCode.
const VALID = 0;
const DUPLICATE_TXID = 9;
const ENDORSEMENT_POLICY_FAILURE = 10;
const MVCC_READ_CONFLICT = 11;
const PHANTOM_READ_CONFLICT = 12;

const VERDICT_RETRY_MS = 50;
const REORDER_MS = 500;
/** A channel that cuts no block for this share of the wait for a commit has lost what it was sent. */
const LOST_SHARE = 1 / 3;

/** Fabric's `TimeWindowCheck` gives no code of its own, only these words. */
const OUTSIDE_WINDOW = /incorrect timestamp (\S+), peer time (\S+), \S+timewindow ([\dhms.]+)/;

export interface FabricLedgerSettings {
  links: readonly PeerLink[];
  /** The index of the link to start with. */
  preferred: number;
  names: ChannelNames;
  commitMs: number;
}

/**
 * The `Ledger` over a set of peers, whichever SDK reaches them. Deadlines and failover are here and
 * not left to the SDKs, since one has no deadlines and the other waits five minutes.
 */
export class FabricLedger implements Ledger {
  private readonly pool: PeerPool;
  private readonly names: ChannelNames;
  private readonly commitMs: number;
  private readonly closing = new AbortController();
  private streamsPlaced: Promise<unknown> = Promise.resolve();

  constructor({ links, preferred, names, commitMs }: FabricLedgerSettings) {
    this.pool = new PeerPool(links, preferred, names, commitMs);
    this.names = names;
    this.commitMs = commitMs;
  }

  evaluate(channel: Channel, name: string, args: readonly string[]): Promise<string> {
    return this.pool
      .use(channel, (link) => link.evaluate(this.names[channel], name, args))
      .catch(nameClock);
  }

  async submit(channel: Channel, name: string, args: readonly string[]): Promise<Commit> {
    const endorsed = await this.pool
      .use(channel, (link) => link.endorse(this.names[channel], name, args))
      .catch(nameClock);
    const { transaction, result } = endorsed;

    // A stream opened at 'next' before this call must not be placed after this transaction.
    await this.streamsPlaced;
    let orderingError: unknown;
    try {
      await endorsed.order();
    } catch (error) {
      if (error instanceof LedgerError && error.failure !== 'unknown') throw error;
      // An orderer may have taken it all the same, and then the peers will say so.
      orderingError = error;
    }

    const unsent = orderingError === undefined ? undefined : endorsed;
    const settled = new AbortController();
    void this.orderAgain(channel, endorsed, !unsent, settled.signal);
    const { block, code } = await this.verdict(channel, transaction, unsent)
      .catch((error: unknown) => {
        this.pool.recheckHeights(channel);
        const cause = orderingError ?? error;
        const message = `No word on transaction ${transaction}: ${messageOf(cause)}`;
        throw new LedgerError('unknown', message, { cause });
      })
      .finally(() => settled.abort());
    if (code === VALID) return { result, transaction, block };
    if (code === MVCC_READ_CONFLICT || code === PHANTOM_READ_CONFLICT) {
      throw new LedgerError('conflict', `What transaction ${transaction} read has changed`);
    }
    if (code === DUPLICATE_TXID) {
      throw new LedgerError('unknown', `Only a second copy of ${transaction} was heard of`);
    }
    if (code === ENDORSEMENT_POLICY_FAILURE)
      this.pool.current.link.reconsider({ blamesWitness: true });
    throw new LedgerError(
      'rejected',
      `The peers found transaction ${transaction} invalid, with validation code ${code}`,
    );
  }

  async attest(channel: Channel, name: string, args: readonly string[]): Promise<Uint8Array> {
    // No peer will validate it, so nothing else would show that the policy has changed.
    this.pool.current.link.reconsider();
    const endorsing = this.pool.use(channel, (link) =>
      link.endorse(this.names[channel], name, args),
    );
    return (await endorsing.catch(nameClock)).payload();
  }

  catchUp(channel: Channel): Promise<void> {
    return this.pool.catchUp(channel).catch(nameClock);
  }

  events(channel: Channel, from: EventPosition, signal: AbortSignal): AsyncIterable<LedgerEvent> {
    const stop = AbortSignal.any([signal, this.closing.signal]);
    // 'next' means now, not whenever the caller begins to iterate.
    const start = from === 'next' ? this.placeAtNext(channel, stop) : from;
    const { pool, names } = this;
    return {
      async *[Symbol.asyncIterator]() {
        yield* followEvents(pool, channel, names[channel], await start, stop);
      },
    };
  }

  close(): Promise<void> {
    this.closing.abort();
    this.pool.close();
    return Promise.resolve();
  }

  private placeAtNext(channel: Channel, stop: AbortSignal): Promise<FixedPosition> {
    const survey = this.pool.heights[channel].survey();
    this.streamsPlaced = Promise.allSettled([this.streamsPlaced, survey]).then(() => undefined);
    return nextPosition(this.pool, channel, survey, stop);
  }

  /**
   * Orderers take nothing during an election, and what they took just before it can be lost with
   * the old leader. Only a verdict settles a transaction, however often it is sent.
   */
  private async orderAgain(
    channel: Channel,
    endorsed: Endorsed,
    wasTaken: boolean,
    settled: AbortSignal,
  ): Promise<void> {
    const heights = this.pool.heights[channel];
    let takenAt = wasTaken ? performance.now() : undefined;
    while (await pause(REORDER_MS, settled)) {
      const quietMs = performance.now() - Math.max(takenAt ?? 0, heights.raisedAt);
      if (takenAt !== undefined && quietMs < this.commitMs * LOST_SHARE) continue;
      takenAt = await endorsed.order(this.pool.current.link).then(
        () => performance.now(),
        () => undefined,
      );
    }
  }

  /**
   * Any peer can tell, so losing one does not lose the answer. A lost peer may not have passed
   * `unsent` on to the orderers, so the next one is given it again.
   */
  private verdict(channel: Channel, transaction: string, unsent?: Endorsed): Promise<Verdict> {
    const deadline = performance.now() + this.commitMs;
    let active = this.pool.current;
    const ask = async (): Promise<Verdict> => {
      active = this.pool.current;
      const leftMs = Math.ceil(deadline - performance.now());
      const asking = active.link.verdict(this.names[channel].channel, transaction, leftMs);
      const verdict = await this.pool.watched(active, channel, asking, { needsBlocks: true });
      this.pool.heights[channel].saw(active.link, verdict.block + 1);
      return verdict;
    };
    return retry(ask, (error) => {
      // Running out of time is no mark against the peer: the orderers may have lost it.
      const outOfTime = performance.now() + VERDICT_RETRY_MS >= deadline;
      if (!isUnavailable(error) || outOfTime || this.closing.signal.aborted) return undefined;
      this.pool.leave(active);
      // Whatever becomes of this copy, only a verdict settles the first.
      void unsent?.order(this.pool.current.link).catch(() => undefined);
      return VERDICT_RETRY_MS;
    });
  }
}

function nameClock(cause: unknown): never {
  const found = isUnavailable(cause) ? OUTSIDE_WINDOW.exec(cause.message) : null;
  if (!found) throw cause;
  const [, own, peers, window] = found;
  throw new ClockError(
    `The gateway's clock says ${own} and its peer's says ${peers}. They may differ by ${window} at most, so the operator must set the wrong one right.`,
    { cause },
  );
}
