import { feedHead } from '../../chaincode/photos/tables';
import type { Ledger } from '../ledger';
import { MarketReader } from './reader';

/** A hundred times what a ledger can publish. Cursors last over a thousand years at this rate. */
const ENTRIES_PER_MS = 100;
/** For clocks that are wrong, or set to another zone. */
const MARGIN_MS = 24 * 60 * 60_000;

/**
 * Moves the feed of a restored market past every cursor that can have been issued since its backup,
 * by the market itself or by an earlier restore of the same backup. Gives the new head.
 */
export async function skipLostCursors(operator: Ledger, backedUpAt: string): Promise<number> {
  await operator.catchUp('photos');
  const head = (await new MarketReader(operator).get(feedHead.at())) ?? 0;
  const elapsedMs = Math.max(0, Date.now() - Date.parse(backedUpAt));
  const to = head + (elapsedMs + MARGIN_MS) * ENTRIES_PER_MS;
  return Number((await operator.submit('photos', 'Skip', [JSON.stringify({ to })])).result);
}
