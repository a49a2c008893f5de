import { setTimeout as sleep } from 'node:timers/promises';
import { LedgerError } from '../../network/ledger';
import type { Answer, BatchItem } from '../../protocol/batch';
import { LIMITS } from '../../protocol/limits';
import { type Outcome, RefusalError } from '../../protocol/refusals';

export interface LaneOptions {
  /** Submits one `Apply` transaction. */
  apply(items: BatchItem[]): Promise<Answer[]>;
  /** Waits until the peer has what other peers have, on the channels that this one reads. */
  catchUp(): Promise<void>;
  /** Each batch waits for this, and grows meanwhile. */
  ready?(): Promise<void>;
  onFailure(error: unknown, items: number): void;
  /** How long a caller is kept waiting before it is told that the outcome is unknown. */
  deadlineMs: number;
  retryPauseMs: number;
}

interface Pending {
  item: BatchItem;
  bytes: number;
  /** Once an item has reached the orderers, nobody can say that it will never take effect. */
  mayTakeEffect: boolean;
  isInFlight: boolean;
  isAnswered: boolean;
  rejections: number;
  answer(result: Outcome<unknown> | RefusalError): void;
}

const MAX_WAITING = 20_000;
/** A rejection may be a passing fault, such as a chaincode process that is restarting. */
const MAX_REJECTIONS = 5;
/** Left free in a batch for what `apply` adds to it. */
const SPARE = { items: 1, bytes: 256 };

/**
 * Group commit, one transaction in flight at a time: what arrives meanwhile forms the next batch.
 * Items are idempotent on the ledger, so after any failure they are simply sent again.
 */
export class Lane {
  private queue: Pending[] = [];
  private readonly unanswered = new Set<Pending>();
  private batchItems = LIMITS.batchItems - SPARE.items;
  private isRunning = false;
  private isClosed = false;

  constructor(private readonly options: LaneOptions) {}

  /** @throws RefusalError `outcome_unknown`, or `unavailable` or `internal` if nothing was done. */
  submit(item: BatchItem): Promise<Outcome<unknown>> {
    if (this.isClosed || this.unanswered.size >= MAX_WAITING) return Promise.reject(unavailable());
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => giveUp(pending, unavailable()), this.options.deadlineMs);
      const pending: Pending = {
        item,
        bytes: Buffer.byteLength(JSON.stringify(item)) + 1,
        mayTakeEffect: false,
        isInFlight: false,
        isAnswered: false,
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
      this.queue.push(pending);
      this.wake();
    });
  }

  close(): void {
    this.isClosed = true;
    for (const pending of this.unanswered) giveUp(pending, unavailable());
  }

  private wake(): void {
    if (this.isRunning) return;
    this.isRunning = true;
    // Requests that are read from their sockets in the same turn of the event loop go together.
    setImmediate(() => void this.run());
  }

  private async run(): Promise<void> {
    while (this.queue.length > 0) {
      await this.options.ready?.();
      const batch = this.takeBatch();
      if (batch.length > 0) await this.send(batch);
    }
    this.isRunning = false;
  }

  private takeBatch(): Pending[] {
    this.queue = this.queue.filter((pending) => !pending.isAnswered);
    let count = 0;
    let bytes = SPARE.bytes;
    for (const pending of this.queue) {
      bytes += pending.bytes;
      if (count === this.batchItems || (count > 0 && bytes > LIMITS.batchBytes)) break;
      count += 1;
    }
    return this.queue.splice(0, count);
  }

  private async send(batch: Pending[]): Promise<void> {
    for (const pending of batch) pending.isInFlight = true;
    let answers: Answer[];
    try {
      answers = await this.options.apply(batch.map((pending) => pending.item));
    } catch (error) {
      await this.recover(batch, error);
      return;
    }
    landed(batch, true);
    this.batchItems = Math.min(this.batchItems * 2, LIMITS.batchItems - SPARE.items);
    this.distribute(batch, answers);
  }

  private distribute(batch: Pending[], answers: Answer[]): void {
    const again = { deferred: [] as Pending[], behind: [] as Pending[] };
    batch.forEach((pending, index) => {
      const answer = answers[index] ?? 'behind';
      if (typeof answer === 'string') again[answer].push(pending);
      else pending.answer(answer);
    });
    this.queue.unshift(...again.deferred);
    if (again.behind.length > 0) void this.retryWhenCaughtUp(again.behind);
  }

  /** Off the lane, so that waiting for one item's facts holds up nobody else. */
  private async retryWhenCaughtUp(items: Pending[]): Promise<void> {
    await Promise.allSettled([this.options.catchUp(), sleep(this.options.retryPauseMs)]);
    this.queue.unshift(...items);
    this.wake();
  }

  private async recover(batch: Pending[], error: unknown): Promise<void> {
    const failure = error instanceof LedgerError ? error.failure : 'unknown';
    landed(batch, failure === 'conflict' || failure === 'unknown');
    this.queue.unshift(...batch);
    // Backing off after a conflict would starve whichever gateway is slowest.
    if (failure === 'conflict') return;

    this.options.onFailure(error, batch.length);
    if (failure === 'rejected') {
      // Halving finds the one item that cannot be endorsed, if there is one, and frees the rest.
      this.batchItems = Math.ceil(batch.length / 2);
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
  pending.answer(pending.mayTakeEffect || pending.isInFlight ? outcomeUnknown() : ifNothingWasDone);
}

export function outcomeUnknown(): RefusalError {
  return new RefusalError(
    'outcome_unknown',
    'The ledger did not answer in time, and this request may or may not have taken effect. Send it again with the same Idempotency-Key or request id to find out.',
  );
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
