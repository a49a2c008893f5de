import { setTimeout as sleep } from 'node:timers/promises';
import { ClockError } from '../../network/clock-error';
import { EXECUTE_TIMEOUT_MS, LedgerError } from '../../network/ledger';
import type { Answer, BatchItem } from '../../protocol/batch';
import { LIMITS } from '../../protocol/limits';
import { type Outcome, RefusalError } from '../../protocol/refusals';
import { diskProblem, diskRefusal } from '../../support/disk-errors';
import { Backlog, type Waiting } from './backlog';

export interface LaneOptions {
  /** Submits one `Apply` transaction. */
  apply(items: BatchItem[]): Promise<Answer[]>;
  /** Waits until the peer has what other peers have, on the channels that this one reads. */
  catchUp(): Promise<void>;
  /** How many transactions may be under way at once. One by default. */
  mostInFlight?: number;
  /** Each batch waits for this, and grows meanwhile. */
  ready?(): Promise<void>;
  onFailure(error: unknown): void;
  /** How long a caller is kept waiting before it is told that the outcome is unknown. */
  deadlineMs: number;
  retryPauseMs: number;
}

interface Pending extends Waiting {
  item: BatchItem;
  /** Once an item has reached the orderers, nobody can say that it will never take effect. */
  mayTakeEffect: boolean;
  isInFlight: boolean;
  isAnswered: boolean;
  mostInBatch: number;
  rejections: number;
  answer(result: Outcome<unknown> | RefusalError): void;
}

const MAX_WAITING = 20_000;
/** A rejection may be a passing fault, such as a chaincode process that is restarting. */
const MAX_REJECTIONS = 5;
/** Left free in a batch for what `apply` adds to it. */
const SPARE = { items: 1, bytes: 256 };
const FULL_BATCH = LIMITS.batchItems - SPARE.items;
/** A transaction costs Fabric as much as dozens of its items do, so any more must be full ones. */
const MOST_SMALL_BATCHES = 2;
/**
 * A slow state database may not manage a full batch within a peer's timeout. Each batch that is too
 * large wastes that time, so sizes fall steeply and rise gently.
 */
const RESIZE = { tooSlow: 0.25, fits: 1.25 };

/**
 * Group commit on one channel: what arrives while transactions are in flight forms the next batch.
 * Items are idempotent on the ledger, so after any failure they are simply sent again.
 */
export class Lane {
  private readonly backlog = new Backlog<Pending>();
  private readonly unanswered = new Set<Pending>();
  private mostInBatch = FULL_BATCH;
  private inFlight = 0;
  private isWaking = false;
  private isClosed = false;

  constructor(private readonly options: LaneOptions) {}

  /** @throws RefusalError `outcome_unknown`, or `unavailable` or `internal` if nothing was done. */
  submit(item: BatchItem, group = ''): Promise<Outcome<unknown>> {
    if (this.isClosed || this.unanswered.size >= MAX_WAITING) return Promise.reject(unavailable());
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => giveUp(pending, unavailable()), this.options.deadlineMs);
      const pending: Pending = {
        item,
        group,
        bytes: Buffer.byteLength(JSON.stringify(item)) + 1,
        mayTakeEffect: false,
        isInFlight: false,
        isAnswered: false,
        mostInBatch: FULL_BATCH,
        rejections: 0,
        answer: (result) => {
          pending.isAnswered = true;
          this.unanswered.delete(pending);
          clearTimeout(timer);
          if (result instanceof RefusalError) reject(result);
          else resolve(result);
        },
      };
      this.unanswered.add(pending);
      this.backlog.add(pending);
      this.wake();
    });
  }

  close(): void {
    this.isClosed = true;
    for (const pending of this.unanswered) giveUp(pending, unavailable());
  }

  private wake(): void {
    if (this.isWaking) return;
    this.isWaking = true;
    // Requests that are read from their sockets in the same turn of the event loop go together.
    setImmediate(() => {
      this.isWaking = false;
      while (this.isBatchDue()) void this.sendNext();
    });
  }

  private isBatchDue(): boolean {
    if (this.inFlight >= (this.options.mostInFlight ?? 1)) return false;
    return this.backlog.offers(this.inFlight < MOST_SMALL_BATCHES ? 1 : FULL_BATCH);
  }

  private async sendNext(): Promise<void> {
    this.inFlight += 1;
    if (this.options.ready) await this.options.ready();
    const batch = this.backlog.take(this.mostInBatch, LIMITS.batchBytes - SPARE.bytes);
    if (batch.length > 0) await this.send(batch);
    this.backlog.release(batch);
    this.inFlight -= 1;
    this.wake();
  }

  private async send(batch: Pending[]): Promise<void> {
    for (const pending of batch) pending.isInFlight = true;
    const sentAt = performance.now();
    let answers: Answer[];
    try {
      answers = await this.options.apply(batch.map((pending) => pending.item));
    } catch (error) {
      await this.recover(batch, error, performance.now() - sentAt);
      return;
    }
    landed(batch, true);
    if (batch.length >= this.mostInBatch) {
      this.mostInBatch = Math.min(FULL_BATCH, Math.ceil(this.mostInBatch * RESIZE.fits));
    }
    this.distribute(batch, answers);
  }

  private distribute(batch: Pending[], answers: Answer[]): void {
    const again = { deferred: [] as Pending[], behind: [] as Pending[] };
    batch.forEach((pending, index) => {
      const answer = answers[index] ?? 'behind';
      if (typeof answer === 'string') again[answer].push(pending);
      else pending.answer(answer);
    });
    this.backlog.putBack(again.deferred);
    if (again.behind.length > 0) void this.retryWhenCaughtUp(again.behind);
  }

  /** Off the lane, so that waiting for one item's facts holds up nobody else. */
  private async retryWhenCaughtUp(items: Pending[]): Promise<void> {
    await Promise.allSettled([this.options.catchUp(), sleep(this.options.retryPauseMs)]);
    this.backlog.putBack(items);
    this.wake();
  }

  private async recover(batch: Pending[], error: unknown, tookMs: number): Promise<void> {
    const failure = error instanceof LedgerError ? error.failure : 'unknown';
    landed(batch, failure === 'conflict' || failure === 'unknown');
    this.backlog.putBack(batch);
    // Backing off after a conflict would starve whichever gateway is slowest.
    if (failure === 'conflict') return;

    this.options.onFailure(error);
    const refusal =
      error instanceof ClockError
        ? new RefusalError('unavailable', error.message)
        : diskRefusal(error);
    if (refusal) {
      // A disk or a clock takes an operator to mend, so waiting would only keep callers from the news.
      for (const pending of batch) giveUp(pending, refusal);
      return;
    }
    if (failure === 'unavailable' && tookMs >= EXECUTE_TIMEOUT_MS) {
      this.mostInBatch = Math.min(this.mostInBatch, Math.ceil(batch.length * RESIZE.tooSlow));
    }
    if (failure === 'rejected') {
      // Halving finds the one item that cannot be endorsed, if there is one, and frees the rest.
      for (const pending of batch) pending.mostInBatch = Math.ceil(batch.length / 2);
      const [only] = batch;
      if (!only || batch.length > 1) return;
      if (++only.rejections === MAX_REJECTIONS) giveUp(only, rejected());
    }
    await sleep(this.options.retryPauseMs);
  }
}

function landed(batch: Pending[], wasOrdered: boolean): void {
  for (const pending of batch) {
    pending.isInFlight = false;
    pending.mayTakeEffect ||= wasOrdered;
  }
}

function giveUp(pending: Pending, ifNothingWasDone: RefusalError): void {
  const isUnknown = pending.mayTakeEffect || pending.isInFlight;
  pending.answer(isUnknown ? outcomeUnknown(ifNothingWasDone.cause) : ifNothingWasDone);
}

export function outcomeUnknown(cause?: unknown): RefusalError {
  const problem = diskProblem(cause);
  const why = problem ? `${problem} This` : 'The ledger did not answer in time, and this';
  const detail = `${why} request may or may not have taken effect. Send it again with the same Idempotency-Key or request id to find out.`;
  return Object.assign(new RefusalError('outcome_unknown', detail), { cause });
}

export function unavailable(): RefusalError {
  return new RefusalError(
    'unavailable',
    'This gateway cannot use the ledger at the moment. Nothing was done; try again shortly.',
  );
}

function rejected(): RefusalError {
  return new RefusalError(
    'internal',
    "The ledger could not process this request, and nothing was done. The gateway's log says why.",
  );
}
