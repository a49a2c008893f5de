import { type MarketReader } from '../../network/market';
import { type Stores } from '../../store';
import { blobKey, recordKey } from '../../store/names';
import { coalesce } from '../../support/coalesce';
import { previewsFolder, removeClaims } from '../assets/claims';
import { type Quota } from '../assets/quota';

/** Deletes the files of redacted assets. The ledger lists them, so any gateway can finish the work. */
export class Eraser {
  /** Deletes what this gateway has not yet seen gone, or leaves that for later if a store is away. */
  readonly erase = coalesce(() => this.eraseAll());
  private isDue = true;
  private readonly erased = new Set<string>();

  constructor(private readonly parts: { reader: MarketReader; store: Stores; quota: Quota }) {}

  markDue(): void {
    this.isDue = true;
  }

  private async eraseAll(): Promise<void> {
    const { reader, store } = this.parts;
    if (!this.isDue) return;
    this.isDue = false;
    try {
      for (let [after, more] = ['', true]; more;) {
        const page = await reader.query('photos', 'Redactions', { after });
        for (const { asset, photographer, files, kept } of page.items) {
          for (const sha256 of files) {
            await this.eraseFile(asset, photographer, sha256, kept.includes(sha256));
          }
        }
        ({ cursor: after, more } = page);
      }
      if (this.erased.size > 0 && !store.isComplete) this.forget();
    } catch (error) {
      this.isDue = true;
      throw error;
    }
  }

  /** A store that is being filled may yet get a copy. */
  private forget(): void {
    this.erased.clear();
    this.isDue = true;
  }

  /** Previews carry the credit, so they go in any case. Whoever still needs one has it made again. */
  private async eraseFile(
    asset: string,
    photographer: string,
    sha256: string,
    isKept: boolean,
  ): Promise<void> {
    const { store, quota } = this.parts;
    const name = [asset, sha256, isKept].join();
    if (this.erased.has(name)) return;
    for (const preview of await store.recordsIn(previewsFolder(sha256))) {
      await store.purge(recordKey(preview));
    }
    if (!isKept) {
      await store.purge(blobKey(sha256));
      await quota.refund(photographer, await removeClaims(store, photographer, sha256));
    }
    this.erased.add(name);
  }
}
