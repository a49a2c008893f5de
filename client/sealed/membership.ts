import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { ConfidentialError } from '../../confidential/errors';
import type { Identity } from '../../confidential/identity';
import {
  type Answer,
  Credential,
  hasEnded,
  sealToPublisher,
  type ToPublisher,
} from '../../confidential/sealed/letters';
import { lettersIn } from '../../confidential/sealed/reading';
import { Caption, Reason } from '../../protocol/change';
import { askToEdit, type EditState, proposeEdit } from '../../protocol/edit-rules';
import { shortId } from '../../protocol/hashing';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { ShortId } from '../../protocol/scalars';
import { fingerprintOf } from '../../protocol/sealed';
import { reconnecting } from '../confidential/reconnect';
import { checked, type Connection } from '../connection';
import { createRecord, readRecord, replaceRecord } from '../records';
import { credentialFrom, type CredentialTerms, EVERYTHING } from './credential';
import type { Keyring } from './keyring';
import { marketSource } from './market-source';
import { Reader, type ReaderOptions, type SealedEvent } from './reader';
import { readState, saveState, UNREAD, withNews } from './reading-state';
import type { LocalCache } from './local-cache';
import { Scoops } from './scoops';
import { fetchHeader, listInOrder, type Source } from './source';

const REQUEST_FILE = 'request.json';
const Request = z.object({ id: ShortId, credential: Credential, answered: ShortId.nullable() });

export interface SealedReadOptions extends ReaderOptions {
  /** The address of somebody's `serve`, or the path of a pack. By default the market. */
  source?: string | undefined;
  /** Read everything again from the start. */
  restart?: boolean | undefined;
}

export interface MembershipStatus {
  feed: string;
  /** The publisher's fingerprint. */
  fingerprint: string;
  /** The publisher's last word. Before her first, whether this device has asked. */
  status: Answer['outcome'] | 'asked' | 'not_asked';
  credential: Credential | null;
  /** What was asked from this device, if it has had no answer. */
  request: Credential | null;
  /** As the publisher last answered. */
  edits: (EditState & { asset: string })[];
}

interface Noted {
  note?: string | undefined;
}

export interface MembershipParts {
  connection: Connection;
  keyring: Keyring;
  identity: Identity;
  cache: LocalCache;
  sourceAt: (from: string | undefined, follows: boolean) => Promise<Source>;
}

/** Somebody else's sealed feed, as one who has asked to read it has it. */
export class Membership {
  readonly id: string;
  /** Such as `pia/scoops`. */
  readonly title: string;
  readonly scoops: Scoops;

  constructor(private readonly parts: MembershipParts) {
    this.id = parts.cache.id;
    this.title = parts.cache.title;
    this.scoops = new Scoops(parts.connection, parts.cache);
  }

  /** Takes the place of an earlier request. What was granted stands until this is. */
  async ask({ note, ...terms }: CredentialTerms & Noted): Promise<void> {
    const credential = await credentialFrom(terms, EVERYTHING, this.parts.connection);
    const answered = (await this.latestState()).answer?.request ?? null;
    const letter = { type: 'join', ...envelope({ note }), credential } as const;
    await this.write(letter);
    await replaceRecord(this.parts.cache.path(REQUEST_FILE), {
      id: letter.id,
      credential,
      answered,
    });
  }

  /** Looks for letters on the market, and leaves what is unread unread. */
  async status(): Promise<MembershipStatus> {
    const { cache } = this.parts;
    await this.vetKeys();
    const { answer, edits } = await this.latestState();
    const request = await readRecord(cache.path(REQUEST_FILE), Request);
    const lastAnswered = answer?.request ?? null;
    const isWaiting = request && request.id !== lastAnswered && request.answered === lastAnswered;
    return {
      feed: this.title,
      fingerprint: fingerprintOf(cache.charter.keys),
      status: answer?.outcome ?? (request ? 'asked' : 'not_asked'),
      credential: answer?.credential ?? null,
      request: isWaiting ? request.credential : null,
      edits: Object.values(edits).map(({ asset, edit }) => ({ asset, ...edit })),
    };
  }

  /**
   * Saves each new publication in `folder`, and also reports answers, edits and kills. An event counts as
   * read once the loop asks for the next.
   */
  async *read(folder: string, options: SealedReadOptions = {}): AsyncGenerator<SealedEvent, void> {
    const { cache, identity, sourceAt } = this.parts;
    const source = await sourceAt(options.source, options.follow ?? false);
    if (options.restart) await saveState(cache, UNREAD);
    const reader = new Reader(cache, identity, source, folder, options, this.scoops);
    const vet = (): Promise<void> => (source.isBroker ? this.vetKeys() : Promise.resolve());
    for await (const event of reconnecting(() => reader.events(vet), options)) {
      if (event.type === 'publication') await createRecord(this.receipt(event.asset.id), {});
      yield event;
    }
  }

  /** Asks for the right to edit a publication's caption. */
  async askToEdit(id: string, noted: Noted = {}): Promise<EditState> {
    const { asset, edit } = await this.editOf(id);
    if (!edit && !(await readRecord(this.receipt(asset), z.object({})))) {
      const detail = `No publication ${asset} of ${this.title} has been read on this device.`;
      throw new RefusalError('unknown_asset', detail);
    }
    const letter = { type: 'edit.ask', ...envelope(noted), asset } as const;
    const asked = askToEdit(edit, letter.note);
    if (asked !== edit) await this.write(letter);
    return asked;
  }

  /** Takes the place of a proposal that is still open. */
  async propose(id: string, given: string, noted: Noted = {}): Promise<void> {
    const caption = checked(Caption, given.trim(), 'The caption');
    const { asset, edit = askToEdit(undefined, null) } = await this.editOf(id);
    const letter = { type: 'edit.propose', ...envelope(noted), asset, caption } as const;
    unwrap(proposeEdit(edit, caption, letter.note));
    await this.write(letter);
  }

  private async editOf(id: string): Promise<{ asset: string; edit: EditState | undefined }> {
    const asset = checked(ShortId, id, 'The publication');
    const { answer, edits } = await this.latestState();
    if (answer?.credential && !hasEnded(answer.credential, new Date().toISOString())) {
      return { asset, edit: edits[asset]?.edit };
    }
    const message = `Only a member of ${this.title} can edit in it, until its membership ends.`;
    throw new ConfidentialError('not_member', message);
  }

  private async latestState(): Promise<typeof UNREAD> {
    const { connection, cache, identity } = this.parts;
    const market = marketSource(connection, cache.id);
    const interest = { to: identity.fingerprint, selector: undefined };
    let state = await readState(cache);
    for (let after = state.scanned, more = true; more;) {
      const page = await listInOrder(market, { after, interest });
      for (const sequence of page.items) {
        const header = await fetchHeader(market, cache, sequence);
        for (const letter of await lettersIn(header, identity, cache.charter)) {
          if (letter.type !== 'keys') state = withNews(state, letter, sequence) ?? state;
        }
      }
      [after, more] = [page.cursor, page.more];
    }
    return state;
  }

  private async write(letter: ToPublisher): Promise<void> {
    const { connection, keyring, identity, cache } = this.parts;
    await this.vetKeys();
    const sealed = await sealToPublisher(identity, keyring.account, cache.charter, letter);
    await connection.write('sealed.write', { feed: cache.id, sealed }, {});
  }

  private async vetKeys(): Promise<void> {
    const { keyring, identity, cache } = this.parts;
    const [own] = await Promise.all([
      keyring.listed(keyring.account),
      keyring.current(cache.charter.publisher),
    ]);
    if (own) keyring.requireOwn(identity, own);
  }

  private receipt(asset: string): string {
    return this.parts.cache.path('received', `${asset}.json`);
  }
}

function envelope({ note }: Noted): { id: string; note: string | null } {
  return {
    id: shortId('letter', randomUUID()),
    note: checked(Reason.optional(), note?.trim(), 'The note') ?? null,
  };
}
