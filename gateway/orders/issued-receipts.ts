import assert from 'node:assert';
import { LRUCache } from 'lru-cache';
import { receipts, termsTexts } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import { MIB } from '../../protocol/limits';
import type { Receipt, Terms } from '../../protocol/trade';

/** The ledger answers an order with only its receipt's id, since every node keeps that answer. */
export class IssuedReceipts {
  /** By hash, so none is ever stale. */
  private readonly terms = new LRUCache<string, Terms>({
    maxSize: 8 * MIB,
    sizeCalculation: (terms) => JSON.stringify(terms).length,
  });

  constructor(private readonly reader: Pick<MarketReader, 'find'>) {}

  /** Saves a call to the peer after the sale. */
  expect(termsHash: string, terms: Terms): void {
    if (!this.terms.get(termsHash)) this.terms.set(termsHash, terms);
  }

  /** As it was before any refund, so that a repeated order gets its first answer. */
  async read(id: string): Promise<Receipt> {
    const record = await this.reader.find(receipts.at(id));
    assert(record, `The receipt ${id} is missing from the ledger`);
    const { refunded, ...issued } = record;
    const { termsHash } = issued;
    const terms = this.terms.get(termsHash) ?? (await this.reader.find(termsTexts.at(termsHash)));
    assert(terms, `The terms of ${id} are missing from the ledger`);
    this.expect(termsHash, terms);
    return { ...issued, terms, status: 'active' };
  }
}
