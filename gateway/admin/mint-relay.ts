import { mintTotals } from '../../chaincode/admin/tables';
import { creditedMints } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import type { Committer } from '../commit/committer';
import { outcomeUnknown } from '../commit/lane';

/** Carries mints from `admin` to `trades`. The ledger knows how far that has come; this does not. */
export class MintRelay {
  constructor(
    private readonly reader: MarketReader,
    private readonly committer: Committer,
  ) {}

  /** Resolves once the mint with this number, and so every earlier one, is in its wallet. */
  async creditThrough(through: number): Promise<void> {
    try {
      let credited = (await this.reader.get(creditedMints.at())) ?? 0;
      while (credited < through) {
        ({ credited } = await this.committer.step({ step: 'mints.credit', through }));
      }
    } catch (cause) {
      // The mint stands and will be credited, so the caller must not hear that nothing was done.
      throw Object.assign(outcomeUnknown(), { cause });
    }
  }

  /** Finishes what any gateway left between the two channels. */
  async recover(): Promise<void> {
    const totals = await this.reader.get(mintTotals.at());
    if (totals) await this.creditThrough(totals.count);
  }
}
