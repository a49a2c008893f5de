import { formatByteSize } from '../../protocol/byte-size';
import { KIB, MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { KeyedMutex } from '../../support/keyed-mutex';
import type { UsageTallies } from './usage';

/** 100 TiB: over a year of a desk that files 40,000 photos of 5 MB a day. */
export const DEFAULT_QUOTA_BYTES = 100 * MIB * MIB;

/** About what a tiny file and its claim take on a disk. */
export const MIN_CHARGE_BYTES = 8 * KIB;

/** More than the fields and boundaries of any form that would be accepted. */
const FORM_OVERHEAD_BYTES = 256 * KIB;

/** Bounds what one account can put in the store. With no limit it still counts, for a later one. */
export class Quota {
  private readonly accounts = new KeyedMutex();
  private readonly files = new KeyedMutex();

  constructor(
    private readonly tallies: UsageTallies,
    private readonly limitBytes: number,
  ) {}

  /** Refuses a form unread, if its length shows that it neither fits nor repeats earlier files. */
  async vetForm(account: string, formBytes: number, fileCount: number): Promise<void> {
    const bytes = formBytes - FORM_OVERHEAD_BYTES;
    if (!(bytes > 0) || this.limitBytes === Infinity) return;
    const { bytes: usedBytes, largestBytes } = await this.tallies.total(account);
    if (bytes <= fileCount * largestBytes) return;
    this.requireRoom(account, usedBytes, bytes - (fileCount - 1) * largestBytes);
  }

  async vet(account: string, bytes: number): Promise<void> {
    if (bytes === 0 || this.limitBytes === Infinity) return;
    this.requireRoom(account, (await this.tallies.total(account)).bytes, bytes);
  }

  /** Uploads of the same bytes run one at a time, so that they are charged once. */
  whileLocked<T>(account: string, sha256: string, work: () => Promise<T>): Promise<T> {
    return this.files.run(`${sha256} ${account}`, work);
  }

  /** Counts first, so that uploads under way see each other and a crash hides no bytes. */
  async spend(
    account: string,
    { bytes, fileBytes }: { bytes: number; fileBytes: number },
    store: () => Promise<void>,
  ): Promise<void> {
    if (bytes === 0) return store();
    let chargedBytes = 0;
    try {
      await this.accounts.run(account, async () => {
        await this.vet(account, bytes);
        await this.tallies.add(account, bytes, fileBytes);
        chargedBytes = bytes;
        // Another gateway may have counted on the same free space. Of the two, one at least sees both.
        if (this.limitBytes === Infinity) return;
        this.requireRoom(account, (await this.tallies.total(account)).bytes - bytes, bytes);
      });
      await store();
    } catch (error) {
      // A store that has just failed may refuse this too, and the first failure says more.
      await this.refund(account, chargedBytes).catch(() => undefined);
      throw error;
    }
  }

  async refund(account: string, bytes: number): Promise<void> {
    if (bytes > 0) await this.accounts.run(account, () => this.tallies.add(account, -bytes, 0));
  }

  private requireRoom(account: string, usedBytes: number, bytes: number): void {
    const { limitBytes } = this;
    if (usedBytes + bytes <= limitBytes) return;
    throw new RefusalError(
      'limit_reached',
      `This upload would take ${account} past the storage quota of ${formatByteSize(limitBytes)}, ` +
        `of which ${formatByteSize(usedBytes)} is used. Ask the operator to raise it.`,
      { limitBytes, usedBytes },
    );
  }
}
