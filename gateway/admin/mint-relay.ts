import { mintTotals } from '../../chaincode/admin/tables';
import { creditedMints, reversals } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import type { Committer } from '../commit/committer';

/** Carries mints from `admin` to `trades`. The ledger knows how far that has come; this does not. */
export class MintRelay {
  constructor(
    private readonly reader: MarketReader,
    private readonly committer: Committer,
  ) {}

  /** Resolves once the mint with this number, and so every earlier one, is in its wallet. */
  async creditThrough(through: number): Promise<void> {
    let credited = (await this.reader.get(creditedMints.at())) ?? 0;
    while (credited < through) {
      ({ credited } = await this.committer.step({ step: 'mints.credit', through }));
    }
  }

  /** `admin` cannot read `trades`, so it is told of a reversal when the reference is next wanted. */
  async freeIfReversed(mint: number): Promise<void> {
    if (!(await this.reader.find(reversals.at(mint)))) return;
    await this.committer.step({ step: 'reference.free', mint });
  }

  /** Finishes what any gateway left between the two channels. */
  async recover(): Promise<void> {
    const totals = await this.reader.get(mintTotals.at());
    if (totals) await this.creditThrough(totals.count);
  }
}
