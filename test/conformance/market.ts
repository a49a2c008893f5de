import { randomUUID, sign } from 'node:crypto';
import type { Genesis } from '../../chaincode/runtime/init';
import { IssuedReceipts } from '../../gateway/orders/issued-receipts';
import type { Source } from '../../operator/audit';
import type { Commit, Ledger } from '../../network/ledger';
import { MarketReader } from '../../network/market/reader';
import { FIRST_ADMIN, type OpenRole, type Scope } from '../../protocol/account';
import { type Action, ACTIONS, type InputOf, type Results } from '../../protocol/actions';
import { type Asset, type Licence, NO_TEXT, type Publication } from '../../protocol/asset';
import { type Answer, itemFor } from '../../protocol/batch';
import { type Channel, type ChannelNames, CHANNELS } from '../../protocol/channels';
import { sha256Hex, shortId } from '../../protocol/hashing';
import { payloadOf, signingInput } from '../../protocol/jws';
import { LIMITS } from '../../protocol/limits';
import { accept, type Outcome, unwrap } from '../../protocol/refusals';
import { fingerprint, readRequest, type RequestBody, signRequest } from '../../protocol/request';
import { generateKey, type SigningKey } from '../../protocol/signing';
import { hashTerms, INITIAL_SETTINGS, offerOf, type Order, termsFor } from '../../protocol/trade';

/** A ledger with the four contracts on it, on which `Init` has not been run. */
export interface FreshLedger {
  ledger: Ledger;
  operator: Ledger;
  mspId: string;
  names: ChannelNames;
  /** The ledger as an audit reads it. */
  auditSource?(): Source | Promise<Source>;
  close(): Promise<void>;
}

export interface Signer {
  name: string;
  key: SigningKey;
}

type Envelope = Partial<Omit<RequestBody<Action>, 'action' | 'input'>>;

const MAX_ATTEMPTS = 50;

export const unique = (prefix: string) => `${prefix}-${randomUUID().slice(0, 13)}`;
export const fromNow = (ms: number) => new Date(Date.now() + ms).toISOString();

/** `ok`, a refusal's code, `behind` or `deferred`. */
export function codeOf(answer: Answer): string {
  if (typeof answer === 'string') return answer;
  return answer.ok ? 'ok' : answer.refusal.code;
}

export function valueOf<T>(answer: Answer): T {
  if (typeof answer === 'string') throw new Error(`The ledger answered ${answer}`);
  return unwrap(answer) as T;
}

export function publication(changes: Partial<Publication> = {}): Publication {
  return {
    kind: 'photo',
    sha256: sha256Hex(randomUUID()),
    bytes: 1000,
    format: 'jpeg',
    width: 40,
    height: 30,
    fileName: 'photo.jpg',
    ...NO_TEXT,
    topics: ['nature'],
    prices: { editorial: 10, commercial: 30, exclusive: 100 },
    embargo: null,
    cover: null,
    ...changes,
  };
}

/** Every text at its limit, in characters of three bytes. */
export function largestPublication(changes: Partial<Publication> = {}): Publication {
  const text = (length: number) => '写'.repeat(length);
  const keywordLength = Math.floor(LIMITS.keywordsLength / LIMITS.keywords);
  const keywords = Array.from({ length: LIMITS.keywords - 1 }, () => text(keywordLength));
  return publication({
    fileName: text(LIMITS.fileNameLength),
    title: text(LIMITS.titleLength),
    caption: text(LIMITS.captionLength),
    keywords: [...keywords, text(LIMITS.keywordsLength - keywords.join('').length)],
    creator: text(LIMITS.creatorLength),
    credit: text(LIMITS.creditLength),
    copyright: text(LIMITS.copyrightLength),
    instructions: text(LIMITS.instructionsLength),
    usageTerms: text(LIMITS.usageTermsLength),
    ...Object.fromEntries(
      ['event', 'location', 'city', 'state', 'country', 'jobId'].map((detail) => [
        detail,
        text(LIMITS.detailLength),
      ]),
    ),
    people: Array(LIMITS.people).fill(text(LIMITS.peopleLength / LIMITS.people)),
    ...changes,
  });
}

export function orderFor(asset: Asset, licence: Licence, changes: Partial<Order> = {}): Order {
  return {
    asset: asset.id,
    version: asset.version,
    licence,
    price: asset.prices[licence] ?? 1,
    termsVersion: INITIAL_SETTINGS.termsVersion,
    termsHash: hashTerms(termsFor(INITIAL_SETTINGS, offerOf(asset), licence)),
    reference: null,
    earlierLicences: null,
    ...changes,
  };
}

/** Drives the four contracts through the `Ledger` port alone, with no gateway in between. */
export class TestMarket {
  readonly ledger: Ledger;
  readonly reader: MarketReader;
  readonly admin: Signer = { name: FIRST_ADMIN, key: generateKey() };
  readonly genesis: Genesis;

  constructor(readonly fresh: FreshLedger) {
    this.ledger = fresh.ledger;
    this.reader = new MarketReader(fresh.ledger);
    this.genesis = {
      network: shortId('network', randomUUID()),
      names: fresh.names,
      submitters: [fresh.mspId],
      adminKey: this.admin.key.publicKey,
    };
  }

  async init(): Promise<void> {
    for (const channel of CHANNELS) {
      await this.fresh.operator.submit(channel, 'Init', [JSON.stringify(this.genesis)]);
      await this.ledger.catchUp(channel);
    }
  }

  sign<A extends Action>(
    by: Signer,
    action: A,
    input: InputOf<A>,
    envelope: Envelope = {},
  ): string {
    const body = {
      network: this.genesis.network,
      action,
      account: by.name,
      id: randomUUID(),
      expiresAt: fromNow(LIMITS.requestLifetimeMs),
      fingerprint: fingerprint(action, input),
      input,
      ...envelope,
    };
    return signRequest(body, by.key).compact;
  }

  /** One transaction. As through a gateway, orders go in packed and their receipts come out whole. */
  async submit(channel: Channel, items: unknown[]): Promise<Commit & { answers: Answer[] }> {
    const sent = asSent(items, this.genesis.network);
    const commit = await this.ledger.submit(channel, 'Apply', [JSON.stringify(sent)]);
    await this.ledger.catchUp(channel);
    const receipts = new IssuedReceipts(this.reader);
    const whole = async (answer) =>
      answer.value?.created === undefined || typeof answer.value.receipt !== 'string'
        ? answer
        : accept({
            created: answer.value.created,
            receipt: await receipts.read(answer.value.receipt),
          });
    return { ...commit, answers: await Promise.all(JSON.parse(commit.result).map(whole)) };
  }

  async apply(channel: Channel, items: unknown[]): Promise<Answer[]> {
    return (await this.submit(channel, items)).answers;
  }

  /** Sends as many transactions as it takes to get a final answer to each item. */
  async settle(channel: Channel, items: unknown[]): Promise<Outcome<unknown>[]> {
    const answers: Answer[] = items.map(() => 'deferred');
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      let bytes = 1;
      const batch = [...items.keys()]
        .filter((index) => typeof answers[index] === 'string')
        .filter((index) => (bytes += JSON.stringify(items[index]).length + 1) <= LIMITS.batchBytes)
        .slice(0, LIMITS.batchItems);
      if (batch.length === 0) return answers as Outcome<unknown>[];
      const given = await this.apply(
        channel,
        batch.map((index) => items[index]),
      );
      batch.forEach((index, position) => (answers[index] = given[position]));
    }
    throw new Error(`No final answer after ${MAX_ATTEMPTS} attempts: ${answers.map(codeOf)}`);
  }

  async attempt<A extends Action>(by: Signer, action: A, input: InputOf<A>, envelope?: Envelope) {
    const request = this.sign(by, action, input, envelope);
    const [outcome] = await this.settle(ACTIONS[action].channel, [request]);
    return outcome as Outcome<Results[A]>;
  }

  /** As `attempt`, for what must succeed. */
  async act<A extends Action>(by: Signer, action: A, input: InputOf<A>, envelope?: Envelope) {
    return unwrap(await this.attempt(by, action, input, envelope));
  }

  registration(by: Signer, role: OpenRole, options: Envelope & { login?: boolean } = {}): string {
    const { login = false, ...envelope } = options;
    const input = { role, publicKey: by.key.publicKey, label: 'first', login };
    return this.sign(by, 'account.register', input, envelope);
  }

  /** New accounts with these roles, made in one transaction. */
  async register(...roles: OpenRole[]): Promise<Signer[]> {
    const signers = roles.map((role) => ({ name: unique(role), key: generateKey() }));
    const requests = signers.map((signer, index) => this.registration(signer, roles[index]));
    (await this.settle('clients', requests)).forEach(unwrap);
    return signers;
  }

  async addKey(by: Signer, scopes: Scope[], expiresAt: string | null = null): Promise<Signer> {
    const key = generateKey();
    await this.act(by, 'key.add', { publicKey: key.publicKey, label: 'desk', scopes, expiresAt });
    return { name: by.name, key };
  }

  /** Mints coins and relays them. */
  async fund(account: Signer, amount: number): Promise<void> {
    const order = { account: account.name, amount, reference: unique('bank') };
    const { mint } = await this.act(this.admin, 'coins.mint', order);
    await this.relay(mint.number);
  }

  async relay(through: number): Promise<void> {
    for (let credited = 0; credited < through;) {
      const [outcome] = await this.settle('trades', [{ step: 'mints.credit', through }]);
      ({ credited } = valueOf<{ credited: number }>(outcome));
    }
  }

  async publish(by: Signer, ...publications: Publication[]): Promise<Asset[]> {
    const requests = publications.map((input) => this.sign(by, 'asset.publish', input));
    const outcomes = await this.settle('photos', requests);
    const assets: Asset[] = [];
    for (const outcome of outcomes) {
      const { asset: id } = valueOf<Results['asset.publish']>(outcome);
      assets.push((await this.reader.query('photos', 'Asset', { id }))!);
    }
    return assets;
  }

  /** A photographer, one of her assets, and a customer who has this many coins. */
  async shop(coins: number, changes?: Partial<Publication>) {
    const [seller, customer] = await this.register('photographer', 'customer');
    const [asset] = await this.publish(seller, publication(changes));
    if (coins > 0) await this.fund(customer, coins);
    return { seller, customer, asset };
  }

  wallet(account: Pick<Signer, 'name'>) {
    return this.reader.query('trades', 'Wallet', { account: account.name });
  }

  balances(...accounts: Pick<Signer, 'name'>[]): Promise<number[]> {
    return Promise.all(accounts.map(async (account) => (await this.wallet(account)).balance));
  }
}

/** The same request from a signer of its own, whose JSON has another order and spaces. */
export function respelt(compact: string, { key }: Signer): string {
  const members = Object.entries(payloadOf(compact)).reverse();
  const json = JSON.stringify(Object.fromEntries(members), null, 1);
  const signed = signingInput('hps-request', key.id, json);
  return `${signed}.${sign(null, Buffer.from(signed), key.privateKey).toString('base64url')}`;
}

/** A batch as a gateway would send it, with its orders packed. */
export function asSent(items: unknown[], network: string): unknown[] {
  return items.map((item) => {
    const request = typeof item === 'string' && readRequest(item, network);
    return request && request.ok ? itemFor(request.value) : item;
  });
}
