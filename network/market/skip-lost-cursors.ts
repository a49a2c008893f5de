import { randomInt } from 'node:crypto';
import { feedHead } from '../../chaincode/photos/tables';
import type { Ledger } from '../ledger';
import { MarketReader } from './reader';

/** Before any market began. */
const EPOCH_MS = Date.UTC(2026, 0, 1);
/** A hundred times what a ledger can publish. Cursors last over a thousand years at this rate. */
const ENTRIES_PER_MS = 100;

/**
 * Moves a restored market's feed past every cursor that can have been issued before, and gives the
 * new head. The jump is derived from the clock, which advances faster than any feed.
 */
export async function skipLostCursors(operator: Ledger): Promise<number> {
  const byClock = (Date.now() - EPOCH_MS) * ENTRIES_PER_MS;
  const head = (await new MarketReader(operator).get(feedHead.at())) ?? 0;
  // A head beyond the clock comes from a wrong clock, now or at an earlier restore. The jump is
  // then random, so that two restores of one backup do not give out the same cursors.
  const to = byClock > head ? byClock : head + randomInt(1e11, 1e12);
  return Number((await operator.submit('photos', 'Skip', [JSON.stringify({ to })])).result);
}
