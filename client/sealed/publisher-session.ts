import pLimit from 'p-limit';
import { ConfidentialError } from '../../confidential/errors';
import type { Change } from '../../confidential/sealed/changes';
import type { Received } from '../../confidential/sealed/requests';
import { LIMITS } from '../../protocol/limits';
import { type AnnouncedKeys, fingerprintOf } from '../../protocol/sealed';
import { spacedFingerprint } from '../confidential/fingerprint';
import type { Connection } from '../connection';
import { readInbox } from './inbox';
import type { Journal } from './journal';
import type { Keyring } from './keyring';
import { sendAfter, synchronise } from './sync';

/**
 * Runs a publisher's jobs on one feed, one at a time, and syncs with the market before and after
 * each.
 */
export class PublisherSession {
  private readonly mutex = pLimit(1);

  constructor(
    readonly journal: Journal,
    readonly keyring: Keyring,
    /** None when off line. */
    readonly connection: Connection | undefined,
    readonly warn: (message: string) => void,
  ) {}

  /** `job` is told how many earlier entries had to be sent first. */
  work<T>(job: (sentBefore: number) => Promise<T>): Promise<T> {
    return this.mutex(async () => {
      const { connection, journal } = this;
      if (!connection) return job(0);
      const replaced = await this.replacedKeys(connection);
      const { sent, sequence } = await synchronise(connection, journal);
      await this.suspendAll(replaced);
      const result = await job(sent);
      await this.send(connection, sequence);
      return result;
    });
  }

  inbox(): Promise<Received[]> {
    return readInbox(this.journal, this.connection, this.warn);
  }

  /** Runs a job without syncing, for one that repairs what makes the sync fail. */
  exclusively<T>(job: () => Promise<T>): Promise<T> {
    return this.mutex(job);
  }

  private async send(connection: Connection, after: number): Promise<void> {
    const { cache } = this.journal;
    try {
      await sendAfter(connection, this.journal, after);
    } catch (cause) {
      if (cause instanceof ConfidentialError || !(cause instanceof Error)) throw cause;
      throw new ConfidentialError(
        'unsent',
        `${cause.message}\nIt is saved on this device, but the market may not have it yet. To send it, run: hyperpubsub sealed send ${cache.charter.name}`,
        { cause },
      );
    }
  }

  private async replacedKeys(connection: Connection): Promise<AnnouncedKeys[]> {
    const replaced: AnnouncedKeys[] = [];
    const query = { limit: LIMITS.pageItems };
    for await (const listed of connection.list<AnnouncedKeys>('/v1/sealed/replaced-keys', query)) {
      if (listed.account === this.keyring.account) {
        this.keyring.requireOwn(this.journal.identity, listed);
      }
      replaced.push(listed);
    }
    return replaced;
  }

  /** Keys are replaced when they are lost or stolen, so the old ones must open nothing more. */
  private async suspendAll(replaced: AnnouncedKeys[]): Promise<void> {
    await this.journal.write(({ members }) => {
      const changes = replaced.flatMap(({ account, keys }): Change[] => {
        const member = members.get(account);
        const [was, is] = [member && fingerprintOf(member.keys), fingerprintOf(keys)];
        if (!member?.credential || was === is) return [];
        this.warn(
          `WARNING: THE KEYS OF ${account} HAVE CHANGED, to ${spacedFingerprint(is)}. ${account} gets nothing more from ${this.journal.cache.title} until you trust the new keys and grant a new request.`,
        );
        const ended = { status: 'key_changed', credential: null } as const;
        return [{ type: 'standing', member: account, keys: member.keys, ...ended }];
      });
      return changes.length > 0 ? { changes, letters: [] } : undefined;
    });
  }
}
