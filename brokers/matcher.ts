/** The first broker. It takes publications, and finds which tokens of its pool each has. */
import { loadAbe } from '../confidential/blind/abe';
import { G1_BYTES, type Header, verifyHeader } from '../confidential/blind/header';
import { BLIND_LIMITS } from '../confidential/blind/limits';
import { PATHS, type Relayed } from '../confidential/blind/messages';
import { match } from '../confidential/blind/stages';
import { MARK_BYTES, Marks } from '../confidential/marks';
import { KIB } from '../protocol/limits';
import { RefusalError } from '../protocol/refusals';
import { type Exchange, nothingHere } from '../support/http-server';
import { advance, progressIn } from './database';
import { HeldParts } from './held-parts';
import type { Home } from './home';
import { type Posted, recipientOf, withPosted } from './intake';
import type { Outbox } from './outbox';
import type { Stage } from './stage';

const NOTHING = Buffer.alloc(0);
/** A header grows when it is relayed, and one that the next broker refused would block the stream. */
const MAX_HEADER_BYTES = BLIND_LIMITS.tags * (MARK_BYTES + G1_BYTES) + 8 * KIB;

export class Matcher implements Stage {
  readonly parts: HeldParts<'matcher'>;

  constructor(
    private readonly home: Home,
    readonly outbox: Outbox,
  ) {
    this.parts = new HeldParts(home, 'matcher');
  }

  async handle(route: string, { req }: Exchange): Promise<object> {
    if (route === `GET ${PATHS.letter}`) return this.letterTo(recipientOf(req));
    if (route !== `POST ${PATHS.publications}`) throw nothingHere();
    return { created: await withPosted(req, (posted) => this.take(posted)) };
  }

  /** The start goes down the stream, so all three change over between the same two publications. */
  async startEpoch(epoch: number): Promise<void> {
    const { database } = this.home;
    await this.parts.of(epoch);
    database.atomically(() => {
      if (epoch > progressIn(database).epoch)
        this.relay({ epoch, header: NOTHING, hits: NOTHING }, null);
    });
    await this.parts.forgetBefore(epoch);
  }

  private async letterTo(publisher: string): Promise<{ letter: string }> {
    const { epoch } = progressIn(this.home.database);
    const letter = epoch > 0 && (await this.parts.of(epoch)).letters.get(publisher);
    if (letter) return { letter: letter.toString('base64') };
    const when = epoch > 0 ? `in epoch ${epoch}` : 'yet';
    const detail = `This publisher is not enrolled ${when}. The authority must enrol it, and then start an epoch.`;
    throw new RefusalError('role_forbidden', detail);
  }

  private async take({ message, file }: Posted): Promise<boolean> {
    const { charter, database, files } = this.home;
    if (message.length > MAX_HEADER_BYTES) {
      throw new RefusalError('too_large', `A header is at most ${MAX_HEADER_BYTES} bytes.`);
    }
    const header = verifyHeader(message, charter.authority);
    // Checking every C would cost far more than matching does, so readers check those they use.
    (await loadAbe()).checkS(header.S, 'The header');
    if (!this.isNew(header)) return false;
    this.outbox.requireCapacity();
    const { epoch, nonce, marks, publisher, id } = header;
    const { pool } = await this.parts.of(epoch);
    return files.receive(header.body, file, (stored) => {
      if (!this.isNew(header)) return false;
      const hits = match(pool, { nonce, marks: new Marks(marks) });
      database.atomically(() => {
        database.run('INSERT INTO taken VALUES (?, ?)', publisher.keys.sign, id);
        this.relay({ epoch, header: message, hits, receivedAtMs: Date.now() }, stored);
      });
      return true;
    });
  }

  /** A repeat is recognised first, since its epoch may have ended while its answer was lost. */
  private isNew({ epoch, publisher, id }: Header): boolean {
    const { database } = this.home;
    const sql = 'SELECT 1 FROM taken WHERE publisher = ? AND id = ?';
    if (database.row(sql, publisher.keys.sign, id)) return false;
    const present = progressIn(database).epoch;
    if (epoch === present) return true;
    const detail = `This was encrypted for epoch ${epoch}, and it is now epoch ${present}. Publish it again.`;
    throw new RefusalError('version_changed', detail);
  }

  private relay(message: Omit<Relayed, 'sequence'>, file: string | null): void {
    const { database } = this.home;
    const sequence = progressIn(database).sequence + 1;
    advance(database, { epoch: message.epoch, sequence, digest: '' });
    this.outbox.add({ ...message, sequence }, file);
  }
}
