import { EventEmitter, once } from 'node:events';
import { peer } from '@hyperledger/fabric-protos';
import type { EventInfo } from 'fabric-common';
import { LRUCache } from 'lru-cache';
import type { Verdict } from '../peer-link';

/** A transaction may have committed before its peer was first asked, but only moments before. */
const LOOK_BACK_BLOCKS = 200;
const REMEMBERED_VERDICTS = 20_000;

export interface BlockSource {
  height(): Promise<number>;
  filteredBlocks(startBlock: number): AsyncIterable<EventInfo>;
}

/** Learns what became of transactions from one stream of a peer's blocks on one channel. */
export class Verdicts {
  private readonly recent = new LRUCache<string, Verdict>({ max: REMEMBERED_VERDICTS });
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private following = false;

  constructor(private readonly source: BlockSource) {}

  async of(transaction: string, timeoutMs: number): Promise<Verdict> {
    const known = this.recent.get(transaction);
    if (known) return known;

    const signal = AbortSignal.timeout(Math.max(timeoutMs, 0));
    const arrival = once(this.arrivals, transaction, { signal });
    if (!this.following) void this.follow();
    const [verdict] = (await arrival) as [Verdict];
    return verdict;
  }

  private async follow(): Promise<void> {
    this.following = true;
    try {
      const startBlock = Math.max((await this.source.height()) - LOOK_BACK_BLOCKS, 0);
      for await (const event of this.source.filteredBlocks(startBlock)) this.record(event);
    } catch (error) {
      // Fails every `once` that is waiting; with none, there is nobody to tell.
      if (this.arrivals.listenerCount('error') > 0) this.arrivals.emit('error', error);
    } finally {
      this.following = false;
    }
  }

  private record({ blockNumber, filteredBlock }: EventInfo): void {
    for (const { txid, tx_validation_code } of filteredBlock?.filtered_transactions ?? []) {
      const verdict = { block: blockNumber.toNumber(), code: codeOf(tx_validation_code) };
      // The verdict on a second copy says nothing about the transaction.
      if (!txid || verdict.code === peer.TxValidationCode.DUPLICATE_TXID) continue;
      this.recent.set(txid, verdict);
      this.arrivals.emit(txid, verdict);
    }
  }
}

/** The SDK gives a validation code by name or by number, depending on the kind of block. */
export function codeOf(code: unknown): number {
  if (typeof code === 'number') return code;
  const codes: Partial<Record<string, number>> = { ...peer.TxValidationCode };
  return codes[String(code)] ?? peer.TxValidationCode.INVALID_OTHER_REASON;
}
