import { rename } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { ConfidentialError } from '../../confidential/errors';
import type { Identity } from '../../confidential/identity';
import { ShortId, TypedAccountName } from '../../protocol/scalars';
import { type AnnouncedKeys, fingerprintOf, type SealingKeys } from '../../protocol/sealed';
import { SetupError } from '../../protocol/setup-error';
import { syncFolder } from '../../support/durable-file';
import { unlessMissing } from '../../support/errors';
import { spacedFingerprint, TypedFingerprint } from '../confidential/fingerprint';
import { ensureIdentity, readIdentity } from '../confidential/identity-file';
import { checked, type Connection } from '../connection';
import { unlessNotFound } from '../problems';
import { createRecord, namesIn, readRecord, replaceRecord } from '../records';

const Pin = z.object({ fingerprint: ShortId });
const EXTENSION = '.json';

/** The fingerprint that each name had when it was first met. */
class Pins {
  constructor(private readonly folder: string) {}

  async of(name: string): Promise<string | undefined> {
    return (await readRecord(this.pathOf(name), Pin))?.fingerprint;
  }

  /** Pins it if the name is new. Gives whatever is pinned now. */
  async meet(name: string, fingerprint: string): Promise<string> {
    for (;;) {
      const pinned = await this.of(name);
      if (pinned !== undefined) return pinned;
      await createRecord(this.pathOf(name), { fingerprint });
    }
  }

  replace(name: string, fingerprint: string): Promise<void> {
    return replaceRecord(this.pathOf(name), { fingerprint });
  }

  async *all(): AsyncGenerator<{ account: string; fingerprint: string }> {
    for (const file of await namesIn(this.folder)) {
      const account = file.slice(0, -EXTENSION.length);
      const fingerprint = await this.of(account);
      if (fingerprint !== undefined) yield { account, fingerprint };
    }
  }

  private pathOf(name: string): string {
    return join(this.folder, name + EXTENSION);
  }
}

/** An account's own keys on this device, and what it has pinned of others'. */
export class Keyring {
  readonly account: string;
  readonly pins: Pins;

  constructor(
    private readonly connection: Connection,
    readonly folder: string,
  ) {
    this.account = connection.credential.account;
    this.pins = new Pins(join(folder, 'pins'));
  }

  /** Needs no market. */
  async saved(): Promise<Identity | undefined> {
    const saved = await readIdentity(this.folder);
    if (!saved || saved.owner === this.account) return saved?.identity;
    throw new SetupError(`${this.folder} holds the keys of ${saved.owner}, not ${this.account}.`);
  }

  async required(): Promise<Identity> {
    const identity = await this.saved();
    if (identity) return identity;
    throw new ConfidentialError(
      'keys_elsewhere',
      `${this.account} has no keys for sealed feeds on this device. Open or join a feed, or bring the keys over with "hyperpubsub sealed keys import".`,
    );
  }

  /** The keys that the market lists for this account. They are made and announced if it has none. */
  async announced(): Promise<Identity> {
    const [saved, listed] = [await this.saved(), await this.listed(this.account)];
    if (listed && !saved) {
      throw new ConfidentialError(
        'keys_elsewhere',
        `The keys of ${this.account} for sealed feeds are on another device. Run "hyperpubsub sealed keys export" there and "import" here. If they are lost, "replace" them.`,
      );
    }
    const identity = saved ?? (await ensureIdentity(this.folder, this.account)).identity;
    if (listed) this.requireOwn(identity, listed);
    else
      await this.connection.write('sealing.announce', { keys: identity.keys, replaces: null }, {});
    return identity;
  }

  requireOwn(identity: Identity, listed: AnnouncedKeys): void {
    if (fingerprintOf(listed.keys) === identity.fingerprint) return;
    throw new ConfidentialError(
      'key_changed',
      `WARNING: YOUR OWN KEYS HAVE BEEN REPLACED. Since ${listed.announcedAt} the market lists ${spacedFingerprint(fingerprintOf(listed.keys))} for ${this.account}, and this device has ${spacedFingerprint(identity.fingerprint)}. If you did that on another device, import from it. If not, somebody else controls your account or the gateway.`,
    );
  }

  /** The old keys and all that they read are moved to `setAside`, and nothing is deleted. */
  async replace(): Promise<{ fingerprint: string; setAside: string | undefined }> {
    const listed = await this.listed(this.account);
    // They wait here until the market has them, so a repeat after any failure takes the same ones.
    const next = `${resolve(this.folder)}~next`;
    const { identity } = await ensureIdentity(next, this.account);
    for await (const { account, fingerprint } of this.pins.all()) {
      await new Pins(join(next, 'pins')).replace(account, fingerprint);
    }
    if (listed?.fingerprint !== identity.fingerprint) {
      const input = { keys: identity.keys, replaces: listed?.fingerprint ?? null };
      await this.connection.write('sealing.announce', input, {});
    }
    const setAside = await this.moveAside();
    await rename(next, this.folder);
    await syncFolder(dirname(next));
    return { fingerprint: identity.fingerprint, setAside };
  }

  async moveAside(): Promise<string | undefined> {
    const setAside = `${resolve(this.folder)}~${new Date().toISOString().replaceAll(':', '')}`;
    return unlessMissing(rename(this.folder, setAside).then(() => setAside));
  }

  listed(account: string): Promise<AnnouncedKeys | undefined> {
    const path = `/v1/sealed/keys/${encodeURIComponent(account)}`;
    return unlessNotFound(this.connection.get<AnnouncedKeys>(path));
  }

  /** Another account's keys from the market, if they are the pinned ones or the first to be seen. */
  async current(account: string): Promise<SealingKeys | undefined> {
    const listed = await this.listed(account);
    if (listed) await this.requirePinned(account, listed.keys);
    return listed?.keys;
  }

  async requirePinned(account: string, keys: SealingKeys): Promise<void> {
    const offered = fingerprintOf(keys);
    const pinned = await this.pins.meet(account, offered);
    if (pinned === offered) return;
    throw new ConfidentialError(
      'key_changed',
      `WARNING: THE KEYS OF ${account} HAVE CHANGED, from ${spacedFingerprint(pinned)} to ${spacedFingerprint(offered)}. Somebody may be posing as ${account}. Nothing was done. Ask ${account} in person or by phone for the fingerprint that "hyperpubsub sealed keys" shows, and then run: hyperpubsub sealed keys trust ${account} FINGERPRINT`,
    );
  }

  /** Pins a fingerprint that came some other way, before or after meeting the account. */
  async trust(name: string, given: string): Promise<{ account: string; fingerprint: string }> {
    const account = checked(TypedAccountName, name, 'The name');
    const fingerprint = checked(TypedFingerprint, given, 'The fingerprint');
    const listed = await this.listed(account);
    if (listed && fingerprintOf(listed.keys) !== fingerprint) {
      throw new ConfidentialError(
        'key_changed',
        `WARNING: the market lists other keys for ${account}: ${spacedFingerprint(fingerprintOf(listed.keys))}. Check the fingerprint for a slip. If it is right, somebody is posing as ${account}. Nothing was changed.`,
      );
    }
    await this.pins.replace(account, fingerprint);
    return { account, fingerprint };
  }
}
