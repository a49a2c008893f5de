import { randomBytes } from 'node:crypto';
import { labelledHash, shortId } from '../../protocol/hashing';
import { getJson, putJson } from '../../store/json-records';
import { type ReadOptions, type Records, unlessDamaged } from '../../store/object-store';

/**
 * An account's text in the object store, of which the ledger holds only a salted hash. Once the
 * salt is erased with the text, that hash cannot confirm a guess at it.
 */
export class Erasable<T> {
  constructor(private readonly kind: 'profile' | 'bank') {}

  get folder(): string {
    return `${this.kind}s/`;
  }

  /** Gives the hash, which a signed request then puts on the ledger. */
  async put(store: Pick<Records, 'putRecord'>, account: string, value: T): Promise<string> {
    const salted = { salt: randomBytes(16).toString('base64url'), [this.kind]: value };
    const hash = labelledHash(this.kind, salted);
    await putJson(store, this.nameOf(account, hash), salted);
    return hash;
  }

  async get(
    store: Records,
    account: string,
    hash: string | null,
    options?: ReadOptions,
  ): Promise<T | null> {
    if (hash === null) return null;
    const salted = await unlessDamaged(
      getJson<Record<string, T>>(store, this.nameOf(account, hash), options),
    );
    return salted && labelledHash(this.kind, salted) === hash ? (salted[this.kind] ?? null) : null;
  }

  erase(store: Records, account: string, hash: string): Promise<void> {
    return store.deleteRecord(this.nameOf(account, hash));
  }

  private nameOf(account: string, hash: string): string {
    return `${this.folder}${shortId('account', account)}/${hash}`;
  }
}
