import { z } from 'zod';
import { OutcomeUnknownError, UnreachableError } from '../../client/errors';
import { isNoAnswer } from '../../client/problems';
import { createRecord, readRecord, removeRecord } from '../../client/records';
import { labelledHash } from '../../protocol/hashing';
import { RefusalError } from '../../protocol/refusals';
import { newRequestId } from '../../protocol/request';
import { homePath } from './home';

const Saved = z.object({ id: z.string(), kept: z.unknown().optional() });
interface Saved<Kept> {
  id: string;
  kept: Kept;
}

/**
 * The request that one command line stands for. Its id is on disk from before it is sent until it
 * is answered, so running the command again repeats the request and never makes a second one.
 * `Kept` is whatever else a repeat needs, such as a new private key or the terms agreed to.
 */
export class PendingRequest<Kept = null> {
  private readonly path: string;

  /** `identity` is all that makes two commands the same: market, account, action and arguments. */
  constructor(identity: unknown) {
    this.path = homePath('pending', `${labelledHash('pending', identity)}.json`);
  }

  /** What an earlier run left unanswered. */
  async unanswered(): Promise<Saved<Kept> | undefined> {
    return (await readRecord(this.path, Saved)) as Saved<Kept> | undefined;
  }

  /** The record is removed afterwards, so `deliver` must save any of `kept` that is still needed. */
  async send<T>(
    fresh: Kept,
    deliver: (options: { requestId: string }, kept: Kept) => Promise<T>,
  ): Promise<T> {
    const { saved, resumed } = await this.claim({ id: newRequestId(), kept: fresh });
    let result: T;
    try {
      result = await deliver({ requestId: saved.id }, saved.kept);
    } catch (error) {
      throw await this.settle(error, saved, resumed);
    }
    await removeRecord(this.path);
    return result;
  }

  private async claim(fresh: Saved<Kept>): Promise<{ saved: Saved<Kept>; resumed: boolean }> {
    for (;;) {
      const earlier = await this.unanswered();
      if (earlier) return { saved: earlier, resumed: true };
      if (await createRecord(this.path, fresh)) return { saved: fresh, resumed: false };
    }
  }

  private async settle(error: unknown, saved: Saved<Kept>, resumed: boolean): Promise<unknown> {
    if (error instanceof RefusalError) {
      if (!resumed || !isNoAnswer(error)) await removeRecord(this.path);
      return error;
    }
    if (error instanceof UnreachableError && !resumed) {
      await removeRecord(this.path);
      return error;
    }
    // The same command, running beside this one, may have removed the record as never sent.
    await createRecord(this.path, saved);
    return error instanceof UnreachableError ? stillUnknown(error, saved.id) : error;
  }
}

export function stillUnknown(error: UnreachableError, requestId: string): OutcomeUnknownError {
  const message = `The outcome of an earlier attempt is still unknown. ${error.message}`;
  return new OutcomeUnknownError(message, requestId);
}
