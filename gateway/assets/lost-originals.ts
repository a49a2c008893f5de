import { files } from '../../chaincode/photos/tables';
import type { MarketReader } from '../../network/market';
import { RefusalError } from '../../protocol/refusals';
import type { Background } from '../../support/background';
import type { Committer } from '../commit/committer';
import type { Stores } from '../../store';
import { LostBlobError, openOriginal, type StoredBlob } from '../../store/object-store';
import { KeyedMutex } from '../../support/keyed-mutex';

/** Tells the ledger which published files the store has lost or has again, for every gateway to heed. */
export class LostOriginals {
  /** By SHA-256: whether it is lost, as last found and not yet compared with the ledger. */
  private readonly verdicts = new Map<string, boolean>();
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly reader: MarketReader,
    private readonly committer: Pick<Committer, 'step'>,
    private readonly store: Stores,
    background: Background,
  ) {
    store.onVerdict((sha256, isSound) => {
      this.verdicts.set(sha256, !isSound);
      background.once('marking an original', () => this.record(sha256));
    });
  }

  /** Resolves once the ledger knows what this gateway has found out about a file. */
  async record(sha256: string): Promise<void> {
    if (!this.verdicts.has(sha256)) return;
    await this.mutex.run(sha256, async () => {
      const lost = this.verdicts.get(sha256);
      if (lost === undefined) return;
      const file = await this.reader.confirmed(
        'photos',
        () => this.reader.get(files.at(sha256)),
        (found) => !lost && !found?.lost,
      );
      if (file && (file.lost ?? false) !== lost) {
        await this.committer.step({ step: 'file.mark', sha256, lost });
      }
      if (this.verdicts.get(sha256) === lost) this.verdicts.delete(sha256);
    });
  }

  /** Also for what could not be recorded at first, because the ledger took no writes. */
  async recordAll(): Promise<void> {
    await Promise.all([...this.verdicts.keys()].map((sha256) => this.record(sha256)));
  }

  /** @throws RefusalError `original_lost`, before any byte if the loss was known. */
  async open({ sha256, bytes }: { sha256: string; bytes: number }): Promise<StoredBlob> {
    const isLost = async (): Promise<boolean> =>
      this.verdicts.get(sha256) ?? (await this.reader.get(files.at(sha256)))?.lost ?? false;
    try {
      // Damage shows only at a file's end, when it is too late to give a reason.
      if (await isLost()) {
        await this.store.repair({ kind: 'blob', name: sha256 });
        if (await isLost()) throw new LostBlobError(sha256);
      }
      return await openOriginal(this.store, sha256, bytes);
    } catch (error) {
      throw error instanceof LostBlobError ? await this.refusalFor(error) : error;
    }
  }

  async refusalFor({ sha256 }: LostBlobError): Promise<RefusalError> {
    // The holder is told either way, and the background tries again.
    await this.record(sha256).catch(() => undefined);
    return new RefusalError(
      'original_lost',
      'The market has lost this original, or holds only a damaged copy. Licences stand. It comes back if the operator restores it or its photographer uploads it again; if neither can, a kill refunds its licences.',
    );
  }
}
