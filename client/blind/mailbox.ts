import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type Header, verifyHeader } from '../../confidential/blind/header';
import { MailboxLetter, openLetter } from '../../confidential/blind/letters';
import { EntryReply, PATHS } from '../../confidential/blind/messages';
import { headersForEntry } from '../../confidential/blind/proof';
import { ConfidentialError } from '../../confidential/errors';
import { RefusalError } from '../../protocol/refusals';
import { Count } from '../../protocol/scalars';
import { type Following, reconnecting, WAIT_SECONDS } from '../confidential/reconnect';
import type { Transport } from '../confidential/remote';
import { writeExactly } from '../confidential/write-chunks';
import type { HttpRequest } from '../exchange';
import { isNotFound } from '../problems';
import { createRecord, readRecord, replaceRecord } from '../records';
import { BrokerLink } from './broker-link';
import { type Delivery, openDelivery, refusedDelivery } from './delivery';
import { epochOfNotice } from './notice';
import type { Party } from './party';
import { hasExpired } from './register';
import { withScratch } from './scratch';

const Arrival = z.object({ position: Count, publisher: z.string() });
type Arrival = z.infer<typeof Arrival>;

/** The ids that have come to a mailbox, so that none is taken twice. */
class Arrivals {
  private readonly folder: string;

  constructor(mailboxFolder: string) {
    this.folder = join(mailboxFolder, 'arrivals');
  }

  /** Where its id first came, and from whose key. That is this entry, unless the id is a repeat. */
  async first({ id, publisher }: Header, position: number): Promise<Arrival> {
    const [path, arrival] = [
      join(this.folder, `${id}.json`),
      { position, publisher: publisher.keys.sign },
    ];
    return (await createRecord(path, arrival))
      ? arrival
      : ((await readRecord(path, Arrival)) ?? arrival);
  }

  forget(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}

const Place = z.object({ cursor: Count, letter: MailboxLetter.nullable() });
type Place = z.infer<typeof Place>;
const START: Place = { cursor: 0, letter: null };

type Finding =
  | Delivery
  /** Without a filter, the subscription has ended. */
  | { type: 'epoch'; epoch: number; filter: string | null; to: string | null; isChange: boolean }
  /** Only with `skipLost`. */
  | { type: 'lost'; detail: string };

export type BlindEvent = Finding & { position: number };

export interface MailboxReading extends Following {
  /** Go on past what the evaluator has lost or damaged. It is then not offered again. */
  skipLost?: boolean | undefined;
  /** Read everything again from the start. */
  restart?: boolean | undefined;
  /** Stop after this many publications. */
  limit?: number | undefined;
}

/** A subscriber's end of its mailbox. */
export class Mailbox {
  private readonly evaluator: BrokerLink;
  private readonly arrivals: Arrivals;
  private readonly placePath: string;

  /** `name` is what its owner calls it. It begins the names of saved files. */
  constructor(
    private readonly party: Party,
    private readonly name: string,
    transport?: Transport,
  ) {
    this.evaluator = new BrokerLink(party.charter, 'evaluator', transport);
    this.arrivals = new Arrivals(party.folder);
    this.placePath = join(party.folder, 'reading.json');
  }

  /** As of the last entry that was read. */
  async standing(): Promise<'waiting' | 'approved' | 'ended'> {
    const { letter } = await this.place();
    if (!letter) return 'waiting';
    return letter.grant && !hasExpired(letter.grant) ? 'approved' : 'ended';
  }

  /** Saves each new publication in `folder`. An entry counts as read once the loop asks for the next. */
  async *read(folder: string, options: MailboxReading = {}): AsyncGenerator<BlindEvent, void> {
    if (options.restart) {
      await replaceRecord(this.placePath, START);
      await this.arrivals.forget();
    }
    let left = options.limit ?? Infinity;
    const wantsMore = (): boolean => left > 0 && !options.signal?.aborted;
    for await (const event of reconnecting(
      () => this.events(folder, options, wantsMore),
      options,
    )) {
      if (event.type === 'publication') left -= 1;
      yield event;
    }
  }

  private async *events(
    folder: string,
    { follow, signal, skipLost }: MailboxReading,
    wantsMore: () => boolean,
  ): AsyncGenerator<BlindEvent, void> {
    const waitSeconds = follow ? WAIT_SECONDS : 0;
    for (let place = await this.place(); wantsMore();) {
      const position = place.cursor + 1;
      const request = this.requestFor(position, `?wait=${waitSeconds}`);
      const { last, entry } = await this.evaluator.get(request, EntryReply, {
        waitSeconds,
        signal,
      });
      if (last < place.cursor) {
        const message = `The evaluator has ${last} entries for this mailbox, and ${place.cursor} were read here. It has lost some.`;
        throw new ConfidentialError('forked', message);
      }
      if (last < position && !follow) return;
      if (last < position) continue;

      let { letter } = place;
      let finding: Finding;
      try {
        if (!entry)
          throw new ConfidentialError('missing', `The evaluator lacks entry ${position}.`);
        const content = Buffer.from(entry.content, 'base64');
        if (entry.type === 'letter') [letter, finding] = await this.openLetter(content, letter);
        else finding = await this.receive(position, content, letter, folder, signal);
      } catch (error) {
        const isLost = error instanceof ConfidentialError && error.code !== 'newer_format';
        if (!isLost || !skipLost) throw error;
        finding = { type: 'lost', detail: error.message };
      }
      yield { ...finding, position };
      await replaceRecord(this.placePath, (place = { cursor: position, letter }));
    }
  }

  private requestFor(position: number, suffix: string): Pick<HttpRequest, 'path' | 'headers'> {
    const headers = headersForEntry(this.party.charter, this.party.identity, position);
    return { path: `${PATHS.entries}/${position}${suffix}`, headers };
  }

  private async place(): Promise<Place> {
    return (await readRecord(this.placePath, Place)) ?? START;
  }

  private async openLetter(
    sealed: Buffer,
    before: MailboxLetter | null,
  ): Promise<[MailboxLetter, Finding]> {
    const { charter, identity } = this.party;
    const leftOutOf = epochOfNotice(sealed);
    // Nobody has signed a notice's epoch, so later letters are not held to it.
    const letter =
      leftOutOf === undefined
        ? await openLetter('mailbox', charter.authority, identity, sealed)
        : { epoch: before?.epoch ?? 1, grant: null };
    const epoch = leftOutOf ?? letter.epoch;
    if (before && epoch <= before.epoch) throw outOfOrder(`The key of epoch ${epoch}`);
    const [{ filter, to }, was] = [termsOf(letter), before && termsOf(before)];
    const isChange = filter !== was?.filter || to !== was.to;
    return [letter, { type: 'epoch', epoch, filter, to, isChange }];
  }

  private async receive(
    position: number,
    bytes: Buffer,
    letter: MailboxLetter | null,
    folder: string,
    signal: AbortSignal | undefined,
  ): Promise<Finding> {
    const what = `Entry ${position}`;
    const header = this.verified(bytes, what);
    if (!letter?.grant || header.epoch !== letter.epoch) throw outOfOrder(what);
    const first = await this.arrivals.first(header, position);
    if (first.position !== position) {
      if (first.publisher === header.publisher.keys.sign) throw outOfOrder(what);
      return refusedDelivery(header, "it has the id of another publisher's");
    }
    const { grant } = letter;
    return withScratch(this.party.folder, async (scratch) => {
      const bodyPath = join(scratch, 'body');
      await this.download(position, header, bodyPath, signal);
      return openDelivery(header, grant, bodyPath, { folder, prefix: `${this.name}-${position}` });
    });
  }

  private verified(bytes: Buffer, what: string): Header {
    try {
      return verifyHeader(bytes, this.party.charter.authority, what);
    } catch (error) {
      throw error instanceof RefusalError ? new ConfidentialError('damaged', error.detail) : error;
    }
  }

  private async download(
    position: number,
    { body }: Header,
    path: string,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    const request = this.requestFor(position, '/body');
    const keep = (chunks: AsyncIterable<Buffer>): Promise<void> =>
      writeExactly(path, body, chunks, `The file of entry ${position}`);
    await this.evaluator.download(request, keep, { signal }).catch((cause: unknown) => {
      if (!isNotFound(cause)) throw cause;
      throw new ConfidentialError('missing', `The evaluator lacks the file of entry ${position}.`);
    });
  }
}

function termsOf({ grant }: MailboxLetter): { filter: string | null; to: string | null } {
  return grant ?? { filter: null, to: null };
}

function outOfOrder(what: string): ConfidentialError {
  return new ConfidentialError(
    'out_of_order',
    `${what} is refused: it is replayed, or out of its epoch.`,
  );
}
