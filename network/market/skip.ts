import type { Ledger } from '../ledger';

/** Before any market began. */
const EPOCH_MS = Date.UTC(2026, 0, 1);
/** A hundred times what a ledger can publish. Cursors last over a thousand years at this rate. */
const ENTRIES_PER_MS = 100;

/**
 * Moves the feed of a restored market past every cursor that can have been issued, by it or after
 * any other restore, since none can have outrun the clock. Gives the new head.
 */
export async function skipLostCursors(operator: Ledger): Promise<number> {
  const to = (Date.now() - EPOCH_MS) * ENTRIES_PER_MS;
  return Number((await operator.submit('photos', 'Skip', [JSON.stringify({ to })])).result);
}
