import { isCurrent, type MarketRecord, STATE_FORMAT } from '../../chaincode/runtime/tables';
import { UPGRADE_PAGE_ROWS, type UpgradeCall } from '../../chaincode/runtime/upgrade';
import { type Channel, CHANNELS } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';
import { type Ledger, LedgerError } from '../ledger';
import { assertReadable, marketRecords } from './records';
import { submitRepeatable } from './submit-repeatable';

const PROGRESS_MS = 5000;

/**
 * Brings an open market to the present format, from wherever an earlier run stopped. Resolves to
 * whether there was anything to do.
 */
export async function upgradeMarket(
  operator: Ledger,
  onProgress: (step: string) => void = () => undefined,
): Promise<boolean> {
  const records = await marketRecords(operator);
  if (!records.every((record) => record !== undefined)) return false;
  for (const { format } of records) assertReadable(format);
  const waiting = CHANNELS.filter((_, index) => !records[index] || !isCurrent(records[index]));
  if (waiting.length === 0) return false;

  // Raising one channel stops the market, so first make sure that all of them can follow.
  for (const channel of waiting) await assertUpgradable(operator, channel);
  onProgress(`Upgrading the market to format ${STATE_FORMAT}`);
  // A channel reads only from those before it. So old rules stop before the rows that they read
  // change, and new rules start after that.
  for (const channel of waiting.toReversed()) {
    await submitRepeatable(operator, channel, 'Upgrade', callFor(0));
  }
  for (const channel of waiting) await migrateChannel(operator, channel, onProgress);
  return true;
}

function callFor(rows: number): string {
  return JSON.stringify({ to: STATE_FORMAT, rows } satisfies UpgradeCall);
}

function isRejection(error: unknown): error is LedgerError {
  return error instanceof LedgerError && error.failure === 'rejected';
}

async function assertUpgradable(operator: Ledger, channel: Channel): Promise<void> {
  try {
    await operator.evaluate(channel, 'Upgrade', [callFor(0)]);
  } catch (cause) {
    if (!isRejection(cause)) throw cause;
    throw new SetupError(
      `The ${channel} chaincode refuses to upgrade the market. All four must run this version, and the identity must be the operator's admin.\nIt said: ${cause.message}`,
      { cause },
    );
  }
}

async function migrateChannel(
  operator: Ledger,
  channel: Channel,
  onProgress: (step: string) => void,
): Promise<void> {
  let rows = UPGRADE_PAGE_ROWS;
  let notedAt = performance.now();
  for (let pages = 1; ; pages++) {
    try {
      const reached = await submitRepeatable(operator, channel, 'Upgrade', callFor(rows));
      if (isCurrent(JSON.parse(reached) as MarketRecord)) return;
    } catch (error) {
      // A peer gives a transaction only so long, and a slow one may not manage a whole page.
      if (!(error instanceof LedgerError) || rows === 1) throw error;
      rows = Math.ceil(rows / 4);
    }
    if (performance.now() - notedAt < PROGRESS_MS) continue;
    notedAt = performance.now();
    onProgress(`Upgrading ${channel}: ${pages} pages so far`);
  }
}
