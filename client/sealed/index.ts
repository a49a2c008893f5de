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
import { type Following, reconnecting } from '../confidential/reconnect';
import { Remote, type Transport } from '../confidential/remote';
import { checked, type Connection } from '../connection';
import type { CredentialTerms } from './credential';
import { peerSource } from './peer-source';
import { PublisherSession } from './publisher-session';
import { earlierFeeds, findCache, cacheFromMarket, parseTitle, type Title } from './find-feed';
import { Journal } from './journal';
import { Keyring } from './keyring';
import { SealedKeys } from './keys';
import { marketSource } from './market-source';
import { Membership } from './membership';
import { mirror } from './mirror';
import { OwnFeed } from './own-feed';
import { type Packed, packSource, writePack } from './pack';
import { LocalCache } from './local-cache';
import type { Source } from './source';
import { announceFeed } from './sync';

export interface SealedOptions {
  /** Told of changed keys and unreadable letters. By default they become process warnings. */
  onWarning?: (message: string) => void;
}

/**
 * Sealed feeds for one account, on one device. A feed is named `pia/scoops`; pia herself may write
 * `scoops`.
 */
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

  /** Lists the market's feeds, except those whose publisher has since replaced her keys. */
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

  /**
   * Creates a feed of your own. Its name and `about` are public. Opening it again on the same terms
   * changes nothing.
   */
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
    await new LocalCache(keyring.folder, charter).create();
    return this.own(feed);
  }

  /**
   * A feed that you have opened. With `offline`, nothing reaches the market until a later `send`.
   */
  async own(feed: string, { offline }: { offline?: boolean | undefined } = {}): Promise<OwnFeed> {
    const title = this.ownTitle(feed);
    const cache = offline ? await this.cached(title) : await this.cachedOrFetched(title);
    const journal = new Journal(cache, await this.keyring.required());
    const connection = offline ? undefined : this.connection;
    return new OwnFeed(new PublisherSession(journal, this.keyring, connection, this.warn));
  }

  /** Asks to read what matches `filter`. The publisher answers when she is next on line. */
  async join(
    feed: string,
    request: CredentialTerms & { note?: string | undefined } = {},
  ): Promise<Membership> {
    const title = this.othersTitle(feed);
    await cacheFromMarket(this.connection, this.keyring, title);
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
    const cache = await this.cachedOrFetched(title);
    const sourceAt = (from: string | undefined, follows: boolean): Promise<Source> =>
      this.sourceAt(cache, from, follows);
    return new Membership({ connection, keyring, identity, cache, sourceAt });
  }

  /** Copies a feed's ciphertext here, whomever it is for, and gives the number of each new entry. */
  async *mirror(
    feed: string,
    options: Following & { source?: string | undefined } = {},
  ): AsyncGenerator<number, void> {
    const title = parseTitle(feed, this.keyring.account);
    const cache = await this.cachedOrFetched(title);
    // Her own cache has no holes, and takes nothing but the market's history.
    if (title.publisher === this.keyring.account) {
      if (options.source !== undefined || options.follow) {
        throw new RefusalError('invalid_input', 'Your own feed is mirrored once, from the market.');
      }
      await (await this.own(feed)).send();
    }
    const source = await this.sourceAt(cache, options.source, options.follow ?? false);
    yield* reconnecting(() => mirror(cache, source, options), options);
  }

  /** Writes what this device has of a feed to one file, from which members can read. */
  async pack(
    feed: string,
    path: string,
    options: { after?: number | undefined; overwrite?: boolean | undefined } = {},
  ): Promise<Packed> {
    return writePack(await this.cached(parseTitle(feed, this.keyring.account)), path, options);
  }

  /**
   * Starts an HTTP server from which members can read what this device has of these feeds, by
   * default on 127.0.0.1 and any free port. It asks nobody who they are. Close it when done. No
   * other call of the library loads server code.
   */
  async serve(feeds: readonly string[], address: Address = {}): Promise<LocalServer> {
    const titles = feeds.map((feed) => parseTitle(feed, this.keyring.account));
    const caches = await Promise.all(titles.map((title) => this.cached(title)));
    const { serveCaches } = await import('./serve.js');
    return serveCaches(caches, address, (error) => this.warn(String(error)));
  }

  private async sourceAt(
    cache: LocalCache,
    from: string | undefined,
    follows: boolean,
  ): Promise<Source> {
    if (from === undefined) return marketSource(this.connection, cache.id);
    if (/^https?:/i.test(from)) return peerSource(new Remote(from, this.transport), cache.id);
    if (/^[\w.-]+:\d+$/.test(from)) {
      throw new RefusalError('invalid_input', `Write the source as http://${from}.`);
    }
    if (follows) throw new RefusalError('invalid_input', 'A file cannot be followed.');
    return packSource(from, cache);
  }

  private async cachedOrFetched(title: Title): Promise<LocalCache> {
    const { connection, keyring } = this;
    return (await findCache(keyring, title)) ?? cacheFromMarket(connection, keyring, title);
  }

  private async cached(title: Title): Promise<LocalCache> {
    const cache = await findCache(this.keyring, title);
    if (cache) return cache;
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
