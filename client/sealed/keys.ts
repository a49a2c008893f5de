import { exportKeys, importKeys } from './key-transfer';
import type { Keyring } from './keyring';

export interface NewKeys {
  fingerprint: string;
  /** Where earlier keys were moved to, with all that they had read. */
  setAside: string | undefined;
}

/** An account's keys for sealed feeds. They never reach a gateway. */
export class SealedKeys {
  constructor(private readonly keyring: Keyring) {}

  /** For others to compare. Makes and announces the keys, if the account has none. */
  async fingerprint(): Promise<string> {
    return ((await this.keyring.saved()) ?? (await this.keyring.announced())).fingerprint;
  }

  /** The fingerprint that this device trusts for each other account. */
  pins(): AsyncIterable<{ account: string; fingerprint: string }> {
    return this.keyring.pins.all();
  }

  /** Pins a fingerprint that its owner gave in person. It is the only way past a changed key. */
  trust(account: string, fingerprint: string): Promise<{ account: string; fingerprint: string }> {
    return this.keyring.trust(account, fingerprint);
  }

  /** Writes the keys, pins and reading places to a file under a passphrase, for another device. */
  export(path: string, passphrase: string): Promise<void> {
    return exportKeys(this.keyring, path, passphrase);
  }

  /** Takes in a file from `export`. What this device already has stays. */
  import(path: string, passphrase: string): Promise<NewKeys> {
    return importKeys(this.keyring, path, passphrase);
  }

  /** For keys that are lost or stolen. Every feed must then be opened or joined anew. */
  replace(): Promise<NewKeys> {
    return this.keyring.replace();
  }
}
