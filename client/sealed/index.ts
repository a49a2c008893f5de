import { ConfidentialError } from '../../confidential/errors';
import { signCharter, titleOf } from '../../confidential/sealed/charter';
import { LIMITS } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import {
  Abstract,
  type AnnouncedKeys,
  fingerprintOf,
  RoutingMode,
  type SealedFeed,
} from '../../protocol/sealed';
import type { Address, LocalServer } from '../../support/http-server';
import { type Following, persistently } from '../confidential/persist';
import { Remote, type Transport } from '../confidential/remote';
import { checked, type Connection } from '../connection';
import type { CredentialTerms } from './credential';
import { Desk } from './desk';
import { earlierFeeds, localShelf, marketShelf, parseTitle, type Title } from './directory';
import { Journal } from './journal';
import { Keyring } from './keyring';
import { SealedKeys } from './keys';
import { marketSource } from './market-source';
import { Membership } from './membership';
import { mirror } from './mirror';
import { OwnFeed } from './own-feed';
import { type Packed, packSource, writePack } from './pack';
import { peerSource, serveShelves } from './peer';
import { Shelf } from './shelf';
import type { Source } from './source';
import { announceFeed } from './sync';

export interface SealedOptions {
  /** Told of changed keys and unreadable letters. By default they become process warnings. */
  onWarning?: (message: string) => void;
}

/** Sealed feeds for one account, on one device. A feed is named `pia/scoops`, or by pia `scoops`. */
export class Sealed {
  readonly keys: SealedKeys;
  private readonly keyring: Keyring;
  private readonly warn: (message: string) => void;

  constructor(
    private readonly connection: Connection,
    folder: string,
    private readonly transport: Transport,
    { onWarning = (message) => process.emitWarning(message) }: SealedOptions,
  ) {
    this.keyring = new Keyring(connection, folder);
    this.keys = new SealedKeys(this.keyring);
    this.warn = onWarning;
  }

  /** Their names and what they are about are public. Those under replaced keys have ended. */
  async *feeds({ publisher }: { publisher?: string | undefined } = {}): AsyncIterable<SealedFeed> {
    const present = new Map<string, string>();
    for await (const now of this.connection.list<AnnouncedKeys>('/v1/sealed/replaced-keys', {
      limit: LIMITS.pageItems,
    })) {
      present.set(now.account, now.fingerprint);
    }
    for await (const feed of this.connection.list<SealedFeed>('/v1/sealed/feeds', { publisher })) {
      const fingerprint = fingerprintOf(feed.keys);
      if ((present.get(feed.publisher) ?? fingerprint) === fingerprint) yield feed;
    }
  }

  /** Opening it again on the same terms changes nothing. */
  async open(
    feed: string,
    terms: { mode?: RoutingMode | undefined; about?: string | undefined } = {},
  ): Promise<OwnFeed> {
    const { connection, keyring } = this;
    const title = this.ownTitle(feed);
    const mode = checked(RoutingMode.default('srv'), terms.mode, 'The mode');
    const about = checked(Abstract.optional(), terms.about?.trim(), 'about') ?? null;
    const identity = await keyring.announced();
    const { network } = await connection.gateways.address();
    const { publisher, name } = title;
    const charter = signCharter(identity, { network, publisher, name, mode, about });
    await announceFeed(connection, { charter });
    await new Shelf(keyring.folder, charter).create();
    return this.own(feed);
  }

  /** With `offline`, nothing reaches the market until a later `send`. */
  async own(feed: string, { offline }: { offline?: boolean | undefined } = {}): Promise<OwnFeed> {
    const title = this.ownTitle(feed);
    const shelf = offline ? await this.held(title) : await this.found(title);
    const journal = new Journal(shelf, await this.keyring.required());
    const connection = offline ? undefined : this.connection;
    return new OwnFeed(new Desk(journal, this.keyring, connection, this.warn));
  }

  /** Asks to read what matches `filter`. The publisher answers when she is next on line. */
  async join(
    feed: string,
    request: CredentialTerms & { note?: string | undefined } = {},
  ): Promise<Membership> {
    const title = this.othersTitle(feed);
    await marketShelf(this.connection, this.keyring, title);
    await this.keyring.announced();
    const membership = await this.membership(feed);
    await membership.ask(request);
    return membership;
  }

  /** Needs no market, if the feed was joined or read on this device. */
  async membership(feed: string): Promise<Membership> {
    const { connection, keyring } = this;
    const title = this.othersTitle(feed);
    const identity = await keyring.required();
    const shelf = await this.found(title);
    const sourceAt = (from: string | undefined, follows: boolean): Promise<Source> =>
      this.sourceAt(shelf, from, follows);
    return new Membership({ connection, keyring, identity, shelf, sourceAt });
  }

  /** Copies a feed's ciphertext here, whomever it is for, and gives the number of each new entry. */
  async *mirror(
    feed: string,
    options: Following & { source?: string | undefined } = {},
  ): AsyncGenerator<number, void> {
    const title = parseTitle(feed, this.keyring.account);
    const shelf = await this.found(title);
    // Her own shelf has no holes, and takes nothing but the market's history.
    if (title.publisher === this.keyring.account) {
      if (options.source !== undefined || options.follow) {
        throw new RefusalError('invalid_input', 'Your own feed is mirrored once, from the market.');
      }
      await (await this.own(feed)).send();
    }
    const source = await this.sourceAt(shelf, options.source, options.follow ?? false);
    yield* persistently(() => mirror(shelf, source, options), options);
  }

  /** Writes what this device has of a feed to one file, from which members can read. */
  async pack(
    feed: string,
    path: string,
    options: { after?: number | undefined; overwrite?: boolean | undefined } = {},
  ): Promise<Packed> {
    return writePack(await this.held(parseTitle(feed, this.keyring.account)), path, options);
  }

  /** Lets members read what this device has of these feeds. It asks nobody who they are. */
  async serve(feeds: readonly string[], address: Address = {}): Promise<LocalServer> {
    const titles = feeds.map((feed) => parseTitle(feed, this.keyring.account));
    const shelves = await Promise.all(titles.map((title) => this.held(title)));
    return serveShelves(shelves, address, (error) => this.warn(String(error)));
  }

  private async sourceAt(
    shelf: Shelf,
    from: string | undefined,
    follows: boolean,
  ): Promise<Source> {
    if (from === undefined) return marketSource(this.connection, shelf.id);
    if (/^https?:/i.test(from)) return peerSource(new Remote(from, this.transport), shelf.id);
    if (/^[\w.-]+:\d+$/.test(from)) {
      throw new RefusalError('invalid_input', `Write the source as http://${from}.`);
    }
    if (follows) throw new RefusalError('invalid_input', 'A file cannot be followed.');
    return packSource(from, shelf);
  }

  private async found(title: Title): Promise<Shelf> {
    const { connection, keyring } = this;
    return (await localShelf(keyring, title)) ?? marketShelf(connection, keyring, title);
  }

  private async held(title: Title): Promise<Shelf> {
    const shelf = await localShelf(this.keyring, title);
    if (shelf) return shelf;
    const message = `This device has nothing of ${titleOf(title)}. Open, read or mirror it on line first.`;
    throw new ConfidentialError('missing', message + (await earlierFeeds(this.keyring, title)));
  }

  private ownTitle(feed: string): Title {
    const title = parseTitle(feed, this.keyring.account);
    if (title.keys !== undefined) {
      throw new RefusalError('invalid_input', 'Name your own feed without an @.');
    }
    if (title.publisher === this.keyring.account) return title;
    throw new RefusalError('not_owner', `Only ${title.publisher} can do that with this feed.`);
  }

  private othersTitle(feed: string): Title {
    const title = parseTitle(feed, this.keyring.account);
    if (title.publisher !== this.keyring.account) return title;
    const detail = `${titleOf(title)} would be your own feed. Name another's as PUBLISHER/NAME.`;
    throw new RefusalError('invalid_input', detail);
  }
}
