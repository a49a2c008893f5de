import { z } from 'zod';
import { wholeNumber } from '../../protocol/scalars';
import type { Operation } from '../runtime/definition';
import { feedHead, skippedTo } from './tables';

/** Half of the safe integers stay free for entries. */
const Input = z.strictObject({ to: wholeNumber(1, Math.floor(Number.MAX_SAFE_INTEGER / 2)) });

/**
 * After a restore, readers hold cursors of entries that the ledger has lost. If those numbers were
 * given out again, the new entries would be hidden from them.
 */
export const skip: Operation<typeof Input, number> = {
  input: Input,
  async run({ to }, state) {
    const head = Math.max(to, (await state.get(feedHead.at())) ?? 0);
    state.put(feedHead.at(), head);
    state.put(skippedTo.at(), head);
    return head;
  },
};
