import { byChannel, type Channel, CHANNELS } from '../../protocol/channels';
import { errorCode, messageOf } from '../../support/errors';
import { type Commit, LedgerError } from '../ledger';
import type { BlockTransaction, Validity } from './block';
import type { CommitLock } from './commit-lock';
import type { Endorsement } from './endorser';
import type { Reads } from './simulation';
import type { StateReader } from './state-table';
import type { Store } from './store';

interface Submission extends Endorsement {
  resolve(commit: Commit): void;
  reject(error: LedgerError): void;
}

/**
 * Cuts what was endorsed in one iteration of the event loop into a block for each channel, and
 * commits those together. A block is cut only while nothing is being simulated on its channel, and
 * takes all that waits there, so no endorsement outlives the state that it read.
 */
export class Orderer {
  private readonly waiting = byChannel((): Submission[] => []);
  private scheduled = false;

  constructor(
    private readonly store: Store,
    private readonly locks: Record<Channel, CommitLock>,
    private readonly onBlock: (channel: Channel) => void,
  ) {}

  /** Call this before giving up the lock under which the transaction was simulated. */
  order(channel: Channel, endorsement: Endorsement): Promise<Commit> {
    this.schedule();
    return new Promise((resolve, reject) => {
      this.waiting[channel].push({ ...endorsement, resolve, reject });
    });
  }

  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      const ready = CHANNELS.filter(
        (channel) =>
          this.waiting[channel].length > 0 && this.locks[channel].request(() => this.schedule()),
      );
      if (ready.length > 0) this.commit(ready);
      for (const channel of ready) this.locks[channel].release();
    });
  }

  private commit(channels: readonly Channel[]): void {
    const cuts = channels.map((channel) => ({
      channel,
      submissions: this.waiting[channel].splice(0),
    }));
    try {
      const blocks = cuts.map((cut) => ({
        ...cut,
        transactions: validateBlock(cut.submissions, this.store.state(cut.channel)),
      }));
      this.store.append(blocks);
      for (const { channel, submissions, transactions } of blocks) {
        answer(submissions, transactions, this.store.lastBlock(channel));
        this.onBlock(channel);
      }
    } catch (cause) {
      const error = commitFailure(cause);
      for (const submission of cuts.flatMap((cut) => cut.submissions)) submission.reject(error);
    }
  }
}

function answer(submissions: Submission[], transactions: BlockTransaction[], block: number): void {
  transactions.forEach(({ id, result, validity }, index) => {
    const submission = submissions[index];
    if (validity === 'VALID') submission?.resolve({ result, transaction: id, block });
    else submission?.reject(new LedgerError('conflict', `Transaction ${id} failed: ${validity}`));
  });
}

/** A block that could not be written is gone. One whose sync failed may be found after a restart. */
function commitFailure(cause: unknown): LedgerError {
  const unwritten = /^SQLITE_(FULL|IOERR_WRITE|BUSY|READONLY\w*)$/.test(String(errorCode(cause)));
  const message = `The ledger could not store a block: ${messageOf(cause)}`;
  return new LedgerError(unwritten ? 'unavailable' : 'unknown', message, { cause });
}

/**
 * Marks each transaction of a block as a peer would. All of them were simulated on `state`, the
 * state just before the block (see `Orderer`), so a read is stale exactly when an earlier valid
 * transaction in the block has written to it, and keys need no stored version.
 */
function validateBlock(
  endorsements: readonly Endorsement[],
  state: StateReader,
): BlockTransaction[] {
  const written = new Map<string, Buffer>();

  function check({ keys, ranges }: Reads): Validity {
    for (const key of keys) if (written.has(key)) return 'MVCC_READ_CONFLICT';
    if (ranges.length === 0) return 'VALID';

    for (const [key, value] of written) {
      const bytes = Buffer.from(key);
      if (!ranges.some(({ start, end }) => bytes.compare(start) >= 0 && bytes.compare(end) < 0)) {
        continue;
      }
      // Deleting a key that was never there leaves the range as it was read.
      if (value.length > 0 || state.get(key)) return 'PHANTOM_READ_CONFLICT';
    }
    return 'VALID';
  }

  return endorsements.map(({ transaction, reads }) => {
    const validity = check(reads);
    if (validity === 'VALID')
      for (const [key, value] of transaction.writes) written.set(key, value);
    return { ...transaction, validity };
  });
}
