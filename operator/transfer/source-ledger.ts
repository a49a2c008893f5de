import { existsSync } from 'node:fs';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { LedgerFile, ledgerFileIn } from '../../network/embedded/ledger-file';
import { assertReadable } from '../../network/market/records';
import { SetupError } from '../../protocol/setup-error';
import { embeddedLedgerDir } from '../../gateway/data-folder';

/** Reads the embedded ledger of a data folder, whose market's id `work` gets too. */
export async function withLedgerOf<T>(
  dataDir: string,
  work: (ledger: LedgerFile, network: string) => Promise<T>,
): Promise<T> {
  const path = ledgerFileIn(embeddedLedgerDir(dataDir));
  if (!existsSync(path)) {
    throw new SetupError(`There is no embedded market in ${dataDir}. Check --data.`);
  }
  const ledger = new LedgerFile(path);
  try {
    const market = ledger.get(pipelineTables.trades.market.at());
    if (!market) throw new SetupError(`The market in ${dataDir} has never been opened.`);
    assertReadable(market.format);
    return await work(ledger, market.network);
  } finally {
    ledger.close();
  }
}
