import { type Account, type Key, Profile } from '../../protocol/account';
import { ACTIONS } from '../../protocol/actions';
import type { Asset, Licence } from '../../protocol/asset';
import { readToken } from '../../protocol/credentials';
import type { FeedEntry, FeedPage } from '../../protocol/feed';
import * as inputs from '../../protocol/http/inputs';
import type * as replies from '../../protocol/http/replies';
import type { StoreCheckPage } from '../../protocol/http/store';
import { intent, keyIntent } from '../../protocol/intents';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { TypedAccountName } from '../../protocol/scalars';
import { seedOf } from '../../protocol/signing';
import type { Mint, MintOrder, Receipt, Settings } from '../../protocol/trade';
import { checkStore } from './check-store';
import { checked, Connection, jsonPost, withQuery } from './connection';
import { assetPath, download } from './download';
import { readBytes, readReply } from './exchange';
import { Gateways } from './gateways';
import type * as given from './options';
import type { WriteOptions } from './options';
import { orderAsShown } from './order';
import { publish, type Published } from './publish';

const DEFAULT_TIMEOUT_MS = 30_000;
const DEFAULT_LABEL = 'client library';

/** One key's access to one market. It holds nothing open, so there is nothing to close. */
export class Client {
  /** The account that the token names. */
  readonly name: string;
  private readonly connection: Connection;

  constructor({ gateways, token, network, timeoutMs = DEFAULT_TIMEOUT_MS }: given.ClientOptions) {
    const credential = unwrap(readToken(token));
    this.name = credential.account;
    this.connection = new Connection(new Gateways(gateways, timeoutMs, network), credential);
  }

  health(): Promise<replies.Health> {
    return this.connection.gateways.call({
      request: () => ({ method: 'GET', path: '/health' }),
      read: readReply<replies.Health>,
    });
  }

  /** Creates the account, with this client's key. */
  async register(registration: given.Registration, options: WriteOptions = {}): Promise<Account> {
    const { role, password, label = DEFAULT_LABEL } = registration;
    const { publicKey } = this.connection.credential.key;
    if (password !== undefined) {
      const body = { name: this.name, role, password, label, publicKey };
      return this.openSession('/v1/accounts', checked(inputs.RegistrationBody, body), options);
    }
    const input = { role, publicKey, label, login: false };
    const asked = intent('account.register', checked(ACTIONS['account.register'].input, input));
    return (await this.connection.submit(asked, options.requestId)).reply;
  }

  /** Adds this client's key to an account that has a password. */
  async login(login: given.Login, options: WriteOptions = {}): Promise<Account> {
    const { password, label = DEFAULT_LABEL } = login;
    const { publicKey } = this.connection.credential.key;
    const body = checked(inputs.LoginBody, { name: this.name, password, label, publicKey });
    return this.openSession('/v1/sessions', body, options);
  }

  me(): Promise<replies.Me> {
    return this.connection.get('/v1/me');
  }

  async account(name: string): Promise<replies.PublicAccount> {
    const canonical = checked(TypedAccountName, name, 'The name');
    return this.connection.get(`/v1/accounts/${encodeURIComponent(canonical)}`);
  }

  /** Replaces the public profile. `null` erases it. */
  async setProfile(
    profile: Profile | null,
    options: WriteOptions = {},
  ): Promise<replies.PublicAccount> {
    const staged =
      profile &&
      (await this.connection.withProof({
        request: () => jsonPost('/v1/profiles', checked(Profile, profile, 'The profile')),
        read: readReply<{ hash: string }>,
      }));
    // The fingerprint stays on the ledger. Unsalted, it would confirm a guess at erased text.
    const salt = seedOf(this.connection.credential.key).toString('hex');
    const asked = intent('profile.set', { hash: staged?.hash ?? null }, { profile, salt });
    return (await this.connection.submit(asked, options.requestId)).reply;
  }

  keys(): AsyncIterable<Key> {
    return this.connection.list('/v1/keys');
  }

  async addKey({ token, ...grant }: given.KeyGrant, options: WriteOptions = {}): Promise<Key> {
    const { account, key } = unwrap(readToken(token));
    if (account !== this.name) {
      throw new RefusalError('invalid_input', `This token is for ${account}, not ${this.name}.`);
    }
    const asked = checked(inputs.KeyBody, { ...grant, publicKey: key.publicKey });
    return (await this.connection.submit(keyIntent(asked, key.publicKey), options.requestId)).reply;
  }

  async revokeKey(id: string, options: WriteOptions = {}): Promise<Key> {
    const asked = intent('key.revoke', checked(ACTIONS['key.revoke'].input, { key: id }));
    return (await this.connection.submit(asked, options.requestId)).reply;
  }

  async topics(): Promise<string[]> {
    const names: string[] = [];
    for await (const { name } of this.connection.list<replies.TopicReply>('/v1/topics')) {
      names.push(name);
    }
    return names;
  }

  settings(): Promise<Settings> {
    return this.connection.get('/v1/settings');
  }

  publish(path: string, listing: given.Listing, options: WriteOptions = {}): Promise<Published> {
    return publish(this.connection, path, listing, options.requestId);
  }

  /** Newest first. */
  search({ topics, ...filter }: given.SearchFilter = {}): AsyncIterable<Asset> {
    return this.connection.list('/v1/assets', { ...filter, topic: topics });
  }

  async asset(id: string, { version }: { version?: number } = {}): Promise<Asset> {
    return this.connection.get(assetPath(id), { version });
  }

  async *versions(id: string): AsyncIterable<Asset> {
    yield* this.connection.list<Asset>(assetPath(id, '/versions'));
  }

  /** A watermarked picture, which needs no licence. */
  async preview(id: string, { version }: { version?: number } = {}): Promise<Buffer> {
    const path = withQuery(assetPath(id, '/preview'), { version });
    return this.connection.withProof({ request: () => ({ method: 'GET', path }), read: readBytes });
  }

  /** Every entry from the cursor to the present, oldest first. */
  feed({ topics, ...filter }: given.FeedFilter = {}): AsyncIterable<FeedEntry> {
    return this.connection.list('/v1/feed', { ...filter, topic: topics });
  }

  /** One page, for a reader that stores its cursor: that advances even when nothing matched. */
  feedPage({ topics, ...filter }: given.FeedFilter & { limit?: number } = {}): Promise<FeedPage> {
    return this.connection.get('/v1/feed', { ...filter, topic: topics });
  }

  async offers(id: string): Promise<replies.Offers> {
    return this.connection.get(assetPath(id, '/offers'));
  }

  /** Buys at the version, price and terms in `shown`, or is refused and pays nothing. */
  async buy(
    shown: replies.Offers,
    licence: Licence,
    options: WriteOptions & { reference?: string } = {},
  ): Promise<{ created: boolean; receipt: Receipt }> {
    const order = orderAsShown(shown, licence, options.reference);
    const { created, reply } = await this.connection.submit(order, options.requestId);
    return { created, receipt: reply };
  }

  /** Saves this version's original. `path` appears only once its SHA-256 has been checked. */
  download(asset: Asset, path: string, options: given.DownloadOptions = {}): Promise<void> {
    return download(this.connection, asset, path, options);
  }

  licences(period: given.Period = {}): AsyncIterable<Receipt> {
    return this.connection.list('/v1/licences', { ...period });
  }

  wallet(): Promise<replies.Wallet> {
    return this.connection.get('/v1/wallet');
  }

  async mint(
    order: MintOrder,
    options: WriteOptions = {},
  ): Promise<{ created: boolean; mint: Mint }> {
    const asked = intent('coins.mint', checked(inputs.MintBody, order));
    const { created, reply } = await this.connection.submit(asked, options.requestId);
    return { created, mint: reply };
  }

  /** Oldest first. With `reference`, only the latest mint that carries it. */
  mints({ reference }: { reference?: string } = {}): AsyncIterable<replies.ListedMint> {
    return this.connection.list('/v1/mints', { reference });
  }

  async addTopic(
    name: string,
    options: WriteOptions = {},
  ): Promise<{ created: boolean; name: string }> {
    const asked = intent('topic.add', checked(inputs.TopicBody, { name }));
    const { created, reply } = await this.connection.submit(asked, options.requestId);
    return { created, name: reply.name };
  }

  async setFee(feeBasisPoints: number, options: WriteOptions = {}): Promise<Settings> {
    const asked = intent('fee.set', checked(inputs.SettingsBody, { feeBasisPoints }));
    return (await this.connection.submit(asked, options.requestId)).reply;
  }

  /** Verifies and repairs the object store, a page at a time. A page's cursor resumes the scan. */
  checkStore({ after }: { after?: string } = {}): AsyncIterable<StoreCheckPage> {
    return checkStore(this.connection, after);
  }

  private async openSession(path: string, body: object, options: WriteOptions): Promise<Account> {
    const { connection } = this;
    return (await connection.submitWithPassword<replies.Session>(path, body, options.requestId))
      .account;
  }
}
