import { randomUUID } from 'node:crypto';
import { diskProblem } from '../support/disk-errors';
import { type Replica, SourceError, storeUnavailable } from './replica';

/** Each note here holds the key of something that the other store may lack. */
export const OWED = 'owed/';

export interface Answer<T> {
  replica: Replica;
  value: T;
}

/** The primary store and, if there is one, the backup. */
export class ReplicaSet {
  /** Whether these seem to be another market's stores. */
  seemsForeign = false;

  constructor(readonly all: readonly Replica[]) {}

  get up(): Replica[] {
    return this.all.filter((replica) => replica.isUp);
  }

  /** Whether something that is missing from all of `answers` is certainly lost. */
  isConclusive(answers: readonly unknown[]): boolean {
    if (this.seemsForeign || answers.length < this.all.length) return false;
    return !this.all.some((replica) => replica.isFilling);
  }

  /** Each store that is being filled, with the one that it is filled from, while both are up. */
  get refills(): [target: Replica, source: Replica][] {
    const { up } = this;
    return up.flatMap((target): [Replica, Replica][] => {
      const source = up.find((other) => other !== target);
      return target.isFilling && source ? [[target, source]] : [];
    });
  }

  /**
   * Does `work` on the stores that are up, and gives the answers of those where it succeeded. One
   * that is known to be down costs no wait, unless it is the only hope.
   * @throws RefusalError `unavailable` if it succeeded nowhere.
   */
  async onEach<T>(work: (replica: Replica) => Promise<T>): Promise<Answer<T>[]> {
    const { up } = this;
    const errors: unknown[] = [];
    for (const group of [up, this.all.filter((replica) => !up.includes(replica))]) {
      const answers: Answer<T>[] = [];
      const results = await Promise.allSettled(
        group.map(async (replica) => ({ replica, value: await work(replica) })),
      );
      for (const result of results) {
        if (result.status === 'fulfilled') answers.push(result.value);
        else if (result.reason instanceof SourceError) throw result.reason.cause;
        else errors.push(result.reason);
      }
      if (answers.length > 0) return answers;
    }
    // A full disk has a reply of its own, which tells the operator more.
    throw (errors.find(diskProblem) as Error | undefined) ?? storeUnavailable();
  }

  /**
   * Writes to every store, and leaves a note for any that missed it. True if every store has it.
   */
  async write(key: string, write: (replica: Replica) => Promise<void>): Promise<boolean> {
    const written = await this.onEach(write);
    if (written.length === this.all.length) return true;
    // After the write, or another gateway could settle the note while there was nothing to copy.
    await Promise.all(written.map(({ replica }) => this.noteOwed(replica, key)));
    return false;
  }

  /** Each note has a name of its own, so that settling one never removes a later one. */
  async noteOwed(holder: Replica, key: string): Promise<void> {
    try {
      await holder.write(`${OWED}${randomUUID()}`, Buffer.from(key));
    } catch {
      throw storeUnavailable();
    }
  }
}
