import {
  type Account,
  type Dependents,
  FIRST_ADMIN,
  type Key,
  type Profile,
} from '../protocol/account';
import type { Asset, Licence } from '../protocol/asset';
import type { Notice } from '../protocol/change';
import { readToken } from '../protocol/credentials';
import type { FeedEntry, FeedPage } from '../protocol/feed';
import type { Balances, StatementLine } from '../protocol/http/books';
import type { AssetChange } from '../protocol/http/desk-inputs';
import * as inputs from '../protocol/http/inputs';
import type * as replies from '../protocol/http/replies';
import type { StoreCheckPage } from '../protocol/http/store';
import { intent } from '../protocol/intents';
import { MIB } from '../protocol/limits';
import { type Ninjs, toNinjs } from '../protocol/ninjs';
import { unwrap } from '../protocol/refusals';
import { ShortId, TypedAccountName } from '../protocol/scalars';
import type { Mint, MintOrder, Receipt, Settings } from '../protocol/trade';
import * as accounts from './accounts';
import { Admin, checkStore } from './admin';
import { Cameras } from './cameras';
import type { Transport } from './confidential/remote';
import { checked, Connection, withQuery } from './connection';
import { correct, type Corrected } from './correct';
import { assetPath, deliver, type Delivery, download } from './download';
import { Edits } from './edits';
import { readBytes, readReply } from './exchange';
import { liveSteps } from './follow';
import { Gateways } from './gateways';
import { changeMany, type ChangeResult } from './many-changes';
import type * as given from './options';
import type { WriteOptions } from './options';
import { orderAsShown } from './order';
import { Payouts, statementCsv } from './accounting';
import { Filing, publish, type Published } from './publish';
import { entriesOf, pagedSteps, type Source, startingAt } from './reading';
import { Reviews } from './reviews';
import type { Sealed, SealedOptions } from './sealed';
import { type SearchResult, searchResults } from './search-results';
import { Subscriptions } from './subscriptions';
import { type FileVerdict, verifyFile } from './verify-file';
import { type ReceiptVerdict, verifyReceipt } from './verify-receipt';
import { checkedTls } from './tls';

const DEFAULT_TIMEOUT_MS = 30_000;

/**
 * One key's access to one market. It signs for itself, so its key never reaches a gateway. There is
 * nothing to close, except a loop that follows a feed.
 *
 * A list is an async iterable that fetches pages as they are needed. `created` is false if the
 * thing was there already. Problems with local files are Node's own errors.
 */
export class Client {
  /** The account that the token names. */
  readonly name: string;
  /** The steps of `publish`, to skip or repeat one by one. */
  readonly filing: Filing;
  readonly subscriptions: Subscriptions;
  readonly cameras: Cameras;
  readonly edits: Edits;
  readonly reviews: Reviews;
  readonly payouts: Payouts;
  readonly admin: Admin;
  private readonly connection: Connection;
  private readonly transport: Transport;

  /** @throws RefusalError for a malformed token or URL, and SetupError for bad `tls`. */
  constructor(options: given.ClientOptions) {
    const { gateways, token, network, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    const tls = checkedTls(options.tls);
    const credential = unwrap(readToken(token));
    this.name = credential.account;
    this.transport = { timeoutMs, tls };
    this.connection = new Connection(new Gateways(gateways, timeoutMs, network, tls), credential);
    this.subscriptions = new Subscriptions(this.connection);
    this.cameras = new Cameras(this.connection);
    this.edits = new Edits(this.connection);
    this.reviews = new Reviews(this.connection);
    this.payouts = new Payouts(this.connection);
    this.admin = new Admin(this.connection);
    this.filing = new Filing(this.connection);
  }

  /** The market's id, the gateway's clock, and `ok` or `degraded`. */
  health(): Promise<replies.Health> {
    return this.connection.gateways.call({
      request: () => ({ method: 'GET', path: '/health' }),
      read: readReply<replies.Health>,
    });
  }

  /** Creates the account, with this client's key. */
  register(registration: given.Registration, options: WriteOptions = {}): Promise<Account> {
    return accounts.register(this.connection, registration, options);
  }

  /** Adds this client's key to an account that has a password. */
  login(login: given.Login, options: WriteOptions = {}): Promise<Account> {
    return accounts.login(this.connection, login, options);
  }

  /**
   * Replaces the password and ends the other logins, or gives a key-only account its first.
   * Repeated under one `requestId`, it gets the first answer even with another password, since
   * nothing made from a password is signed.
   */
  setPassword(password: string, options: given.PasswordOptions = {}): Promise<Account> {
    return accounts.setPassword(this.connection, password, options);
  }

  /** The caller's account, and the key that this client uses. */
  me(): Promise<replies.Me> {
    return this.connection.get('/v1/me');
  }

  /** Anyone's public profile. */
  async account(name: string): Promise<replies.PublicAccount> {
    const canonical = checked(TypedAccountName, name, 'The name');
    return this.connection.get(`/v1/accounts/${encodeURIComponent(canonical)}`);
  }

  /** Replaces the public profile. `null` erases it. */
  setProfile(profile: Profile | null, options: WriteOptions = {}): Promise<replies.PublicAccount> {
    return accounts.setProfile(this.connection, profile, options);
  }

  keys(): AsyncIterable<Key> {
    return this.connection.list('/v1/keys');
  }

  /** Lets a token from `createToken` act for this account, within its scopes. */
  addKey(grant: given.KeyGrant, options: WriteOptions = {}): Promise<Key> {
    return accounts.addKey(this.connection, grant, options);
  }

  /** What each key has spent in a month such as `2027-01`, by default the present one. */
  spending({ month }: { month?: string } = {}): Promise<replies.Spending> {
    return this.connection.get('/v1/spending', { month });
  }

  /** The other keys, and any password, that `revokeKey` would end with this key. */
  async keyDependents(id: string): Promise<Dependents> {
    return this.connection.get(`/v1/keys/${checked(ShortId, id, 'The key')}/dependents`);
  }

  /** Ends a key and its `keyDependents`. This client's own key is never ended as a dependent. */
  revokeKey(id: string, options: WriteOptions = {}): Promise<Key> {
    return this.connection.write('key.revoke', { key: id }, options);
  }

  /** Ends every login, this client's too if it is one, and counts them. Named tokens stay. */
  logOutEverywhere(options: WriteOptions = {}): Promise<replies.EndedSessions> {
    return this.connection.write('sessions.end', {}, options);
  }

  async topics(): Promise<string[]> {
    const names: string[] = [];
    for await (const { name } of this.connection.list<replies.TopicReply>('/v1/topics')) {
      names.push(name);
    }
    return names;
  }

  /** The fee, a coin's worth and the licence terms. */
  settings(): Promise<Settings> {
    return this.connection.get('/v1/settings');
  }

  /** Streams the file to a gateway, and then signs its publication. */
  publish(path: string, listing: given.Listing, options: WriteOptions = {}): Promise<Published> {
    return publish(this.connection, path, listing, options.requestId);
  }

  /** Makes a new version, unless nothing would change. */
  correct(id: string, changes: given.Changes, options: WriteOptions = {}): Promise<Corrected> {
    return correct(this.connection, id, changes, options);
  }

  /** Ends sales, and gives the new version. Licences stay valid. */
  withdraw(id: string, options: WriteOptions & { reason?: string } = {}): Promise<Asset> {
    const reason = options.reason?.trim() ?? null;
    return this.connection.write('asset.withdraw', { asset: id, reason }, options);
  }

  /** Undoes `withdraw`. */
  relist(id: string, options: WriteOptions = {}): Promise<Asset> {
    return this.connection.write('asset.relist', { asset: id }, options);
  }

  /** Forbids all use of the caller's own asset, for good, and refunds its licences. */
  kill(id: string, reason: string, options: WriteOptions = {}): Promise<Asset> {
    return this.connection.write('asset.kill', { asset: id, reason: reason.trim() }, options);
  }

  /**
   * Corrects, withdraws or kills many assets in a few transactions, and gives each one's result in
   * their order. An admin can withdraw and kill anyone's.
   */
  changeMany(
    changes: readonly AssetChange[],
    options: WriteOptions = {},
  ): AsyncIterable<ChangeResult> {
    return changeMany(this.connection, changes, this.name === FIRST_ADMIN, options);
  }

  /** What a kill would refund now. For the asset's photographer, or an admin. */
  async refundable(id: string): Promise<replies.Refundable> {
    return this.connection.get(assetPath(id, '/refundable'));
  }

  /** Corrections and kills of what the caller has licensed, and admins' changes to her assets. */
  notices({ after }: given.Start = {}, options: given.ReadOptions = {}): AsyncIterable<Notice> {
    return entriesOf(
      pagedSteps<Notice>(this.connection, this.noticeSource(after), options),
      options,
    );
  }

  /** As `notices`, and then each new one as it comes. */
  followNotices(
    { after }: given.Start = {},
    options: given.FollowOptions = {},
  ): AsyncIterable<Notice> {
    return entriesOf(
      liveSteps<Notice>(this.connection, this.noticeSource(after), options),
      options,
    );
  }

  /** One page, for a reader that stores its cursor. It can be empty and still have `more`. */
  noticePage(page: { after?: number; limit?: number } = {}): Promise<replies.Page<Notice, number>> {
    return this.connection.get('/v1/notices', page);
  }

  /** Newest first. */
  search({ topics, ...filter }: given.SearchFilter = {}): AsyncIterable<Asset> {
    return this.connection.list('/v1/assets', { ...filter, topic: topics });
  }

  /** As `search`, with each photographer's public profile. */
  searchWithProfiles(filter: given.SearchFilter = {}): AsyncIterable<SearchResult> {
    return searchResults(this.connection, filter);
  }

  /** By default its latest version. */
  async asset(id: string, { version }: { version?: number } = {}): Promise<Asset> {
    return this.connection.get(assetPath(id), { version });
  }

  async *versions(id: string): AsyncIterable<Asset> {
    yield* this.connection.list<Asset>(assetPath(id, '/versions'));
  }

  /** A watermarked JPEG, which needs no licence. */
  async preview(
    id: string,
    { version, signal }: { version?: number; signal?: AbortSignal } = {},
  ): Promise<Buffer> {
    const path = withQuery(assetPath(id, '/preview'), { version });
    return this.connection.withProof({
      request: () => ({ method: 'GET', path }),
      read: (reply) => readBytes(reply),
      signal,
    });
  }

  /** Every entry from the cursor to the present, oldest first. */
  feed(filter: given.FeedFilter = {}, options: given.ReadOptions = {}): AsyncIterable<FeedEntry> {
    return entriesOf(
      pagedSteps<FeedEntry>(this.connection, this.feedSource(filter), options),
      options,
    );
  }

  /** As `feed`, and then each new entry as it comes. See {@link given.FollowOptions}. */
  follow(
    filter: given.FeedFilter = {},
    options: given.FollowOptions = {},
  ): AsyncIterable<FeedEntry> {
    return entriesOf(
      liveSteps<FeedEntry>(this.connection, this.feedSource(filter), options),
      options,
    );
  }

  /** An entry or notice as an IPTC ninjs item, whose links name the gateway in use. */
  async toNinjs(entry: FeedEntry): Promise<Ninjs> {
    return toNinjs(entry, await this.connection.gateways.address());
  }

  /** One page, for a reader that stores its cursor: that advances even when nothing matched. */
  feedPage({ topics, ...filter }: given.FeedFilter & { limit?: number } = {}): Promise<FeedPage> {
    return this.connection.get('/v1/feed', { ...filter, topic: topics });
  }

  /**
   * Sealed feeds. `folder` keeps this account's secret keys and what it has published and read, so
   * each account needs its own.
   */
  async sealed(folder: string, options: SealedOptions = {}): Promise<Sealed> {
    const { Sealed } = await import('./sealed/index.js');
    return new Sealed(this.connection, folder, this.transport, options);
  }

  /** The asset, each licence's price and terms, and how many active licences it has. */
  async offers(id: string): Promise<replies.Offers> {
    return this.connection.get(assetPath(id, '/offers'));
  }

  /**
   * Signs the version, price and terms in `shown`, and for an exclusive the number of earlier
   * licences. If they no longer hold, the order is refused and nothing is charged. To survive a
   * crash, store `shown` with the `requestId` before the call.
   */
  async buy(
    shown: replies.Offers,
    licence: Licence,
    options: WriteOptions & { reference?: string } = {},
  ): Promise<{ created: boolean; receipt: Receipt }> {
    const order = orderAsShown(shown, licence, options.reference);
    const { created, reply } = await this.connection.submit(order, options.requestId);
    return { created, receipt: reply };
  }

  /**
   * Streams this version's original to a temporary file beside `path`. It takes that name only once
   * its SHA-256 matches the asset's.
   */
  download(asset: Asset, path: string, options: given.DownloadOptions = {}): Promise<void> {
    return download(this.connection, asset, path, options);
  }

  /**
   * As `download`, and then writes the asset's present text and embargo into the file, unless it
   * says that already. A file that cannot be changed gets an XMP sidecar.
   */
  deliver(asset: Asset, path: string, options: given.DownloadOptions = {}): Promise<Delivery> {
    return deliver(this.connection, asset, path, options);
  }

  /** The caller's receipts. */
  licences(period: given.Period = {}): AsyncIterable<Receipt> {
    return this.connection.list('/v1/licences', { ...period });
  }

  /** One page, for a reader that stores its cursor. No later receipt can land behind that. */
  licencePage(page: { after?: string; limit?: number } = {}): Promise<replies.Page<Receipt>> {
    return this.connection.get('/v1/licences', page);
  }

  async receipt(id: string): Promise<Receipt> {
    return this.connection.get(`/v1/licences/${checked(ShortId, id, 'The receipt')}`);
  }

  /** On Fabric: the receipt in words, signed by the peers, for `hyperpubsub verify --roots`. */
  async certificate(id: string): Promise<Buffer> {
    const path = `/v1/licences/${checked(ShortId, id, 'The receipt')}/certificate`;
    return this.connection.withProof({
      request: () => ({ method: 'GET', path }),
      read: (reply) => readBytes(reply, MIB),
    });
  }

  /**
   * Who published the bytes at this path or with this hash, and what has become of them. A path may
   * also be a copy from `deliver`, or the photographer's own with its GPS position. Only hashes are
   * sent.
   */
  verifyFile(file: string | { sha256: string }): Promise<FileVerdict> {
    return verifyFile(this.connection, file);
  }

  /** Takes anybody's receipt as parsed JSON, or the id of one that the caller may read. */
  async verifyReceipt(receipt: string | object): Promise<ReceiptVerdict> {
    const given = typeof receipt === 'string' ? await this.receipt(receipt) : receipt;
    return verifyReceipt(this.connection, given);
  }

  /** Every change of the balance, oldest first. */
  statement(filter: given.StatementFilter = {}): AsyncIterable<StatementLine> {
    return this.connection.list('/v1/statement', { ...filter });
  }

  /** The balances at the start and the end of a statement. */
  balances(filter: given.StatementFilter = {}): Promise<Balances> {
    return this.connection.get('/v1/statement/balances', { ...filter });
  }

  /** The whole statement as CSV, of at most 512 MiB. */
  statementCsv(filter: given.StatementFilter = {}): Promise<Buffer> {
    return statementCsv(this.connection, filter);
  }

  wallet(): Promise<replies.Wallet> {
    return this.connection.get('/v1/wallet');
  }

  /** For admins: turns a bank payment into coins. */
  async mint(
    order: MintOrder,
    options: WriteOptions = {},
  ): Promise<{ created: boolean; mint: Mint }> {
    const asked = intent('coins.mint', checked(inputs.MintBody, order));
    const { created, reply } = await this.connection.submit(asked, options.requestId);
    return { created, mint: reply };
  }

  /**
   * For admins. Oldest first, each with its `reversal` or `null`. With `reference`, only the latest
   * mint that carries it.
   */
  mints({ reference }: { reference?: string } = {}): AsyncIterable<replies.ListedMint> {
    return this.connection.list('/v1/mints', { reference });
  }

  /** For admins. */
  async addTopic(
    name: string,
    options: WriteOptions = {},
  ): Promise<{ created: boolean; name: string }> {
    const asked = intent('topic.add', checked(inputs.TopicBody, { name }));
    const { created, reply } = await this.connection.submit(asked, options.requestId);
    return { created, name: reply.name };
  }

  /** For admins. 100 basis points are 1% of each sale. */
  setFee(feeBasisPoints: number, options: WriteOptions = {}): Promise<Settings> {
    return this.connection.write('fee.set', { feeBasisPoints }, options);
  }

  /**
   * For admins: verifies and repairs the object store, a page at a time. A page's cursor resumes
   * it.
   */
  checkStore({ after }: { after?: string } = {}): AsyncIterable<StoreCheckPage> {
    return checkStore(this.connection, after);
  }

  private feedSource({ topics, q, photographer, event, filter, after }: given.FeedFilter): Source {
    const query = { topic: topics, q, photographer, event, filter };
    return { path: '/v1/feed', query, start: startingAt(this.connection, after) };
  }

  private noticeSource(after: given.Start['after']): Source {
    return { path: '/v1/notices', start: startingAt(this.connection, after) };
  }
}
