import { randomUUID } from 'node:crypto';
import type { Action } from '../../protocol/actions';
import type { Asset, Licence } from '../../protocol/asset';
import { type Credential, formatToken, signProof } from '../../protocol/credentials';
import { type Intent, intent } from '../../protocol/intents';
import { type RequestBody, signRequest } from '../../protocol/request';
import { generateKey } from '../../protocol/signing';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests assert a reply's shape
export type Json = any;

export interface Call {
  token?: string;
  json?: unknown;
  body?: RequestInit['body'];
  /** The `Idempotency-Key`. */
  key?: string;
  headers?: Record<string, string>;
}

export interface Answer {
  status: number;
  headers: Headers;
  bytes: Buffer;
  /** `undefined` unless the reply is JSON. */
  body: Json;
}

export interface User extends Credential {
  token: string;
}

/** A multipart body. A field that is `undefined` is left out, and a list is repeated. */
export type Form = { file?: Buffer; name?: string } & Record<string, unknown>;

export function inMinutes(minutes: number): string {
  return new Date(Date.now() + minutes * 60_000).toISOString();
}

export function formOf({ file, cover, name = 'upload.bin', ...fields }: Form): FormData {
  const form = new FormData();
  for (const [field, values] of Object.entries(fields)) {
    for (const value of [values ?? []].flat()) form.append(field, String(value));
  }
  if (file) form.append('file', new Blob([new Uint8Array(file)]), name);
  if (cover) form.append('cover', new Blob([new Uint8Array(cover)]), 'cover.jpg');
  return form;
}

/** The body of a success. Anything else throws, and shows the refusal. */
export async function success(pending: Promise<Answer>): Promise<Json> {
  const { status, body } = await pending;
  if (status >= 300) throw new Error(`Refused with ${status}: ${JSON.stringify(body)}`);
  return body;
}

export type Market = Awaited<ReturnType<typeof marketAt>>;

/** A gateway as its users see it. It knows nothing of the ledger behind the URL. */
export async function marketAt(url: string, adminToken: string) {
  async function call(method: string, path: string, options: Call = {}): Promise<Answer> {
    const { token, json, key } = options;
    const headers = {
      ...(token === undefined ? {} : { Authorization: `Bearer ${token}` }),
      ...(key === undefined ? {} : { 'Idempotency-Key': key }),
      ...options.headers,
    };
    const body = json === undefined ? options.body : JSON.stringify(json);
    const reply = await fetch(url + path, { method, headers, body, duplex: 'half' } as RequestInit);
    const bytes = Buffer.from(await reply.arrayBuffer());
    const isJson = bytes.length > 0 && /json/.test(reply.headers.get('Content-Type') ?? '');
    const parsed = isJson ? JSON.parse(bytes.toString()) : undefined;
    return { status: reply.status, headers: reply.headers, bytes, body: parsed };
  }

  const { network } = (await success(call('GET', '/health'))) as { network: string };
  const admin = { token: adminToken };
  type Bearer = typeof admin;

  const get = ({ token }: Bearer, path: string) => call('GET', path, { token });
  const post = ({ token }: Bearer, path: string, json: unknown, key?: string) =>
    call('POST', path, { token, json, key });

  function sign<A extends Action>(
    { account, key }: Credential,
    what: Intent<A>,
    changes: Partial<RequestBody<A>> = {},
  ): string {
    const envelope = { network, account, id: randomUUID(), expiresAt: inMinutes(5) };
    return signRequest({ ...envelope, ...what, ...changes }, key).compact;
  }

  const submit = (request: string) => call('POST', '/v1/requests', { json: { request } });

  /** Registers by signed request, which spares the cost of a password. */
  async function register(
    role: 'photographer' | 'customer',
    // A search for a number would find a digit in a photographer's name.
    account = `${role}-${randomUUID()
      .slice(0, 8)
      .replace(/\d/g, (digit) => 'ghijklmnop'[Number(digit)]!)}`,
  ): Promise<User> {
    const credential = { account, key: generateKey() };
    const input = { role, publicKey: credential.key.publicKey, label: 'test', login: false };
    await success(submit(sign(credential, intent('account.register', input))));
    return { ...credential, token: formatToken(credential) };
  }

  /** Without `file`, sends new bytes as `kind=file`, which spares the cost of a preview. */
  function upload({ token }: Bearer, form: Form = {}, key?: string): Promise<Answer> {
    const filler = 'file' in form ? {} : { file: Buffer.from(randomUUID()), kind: 'file' };
    const body = formOf({ topics: 'sport', editorial: 50, ...filler, ...form });
    return call('POST', '/v1/assets', { token, body, key });
  }

  const mint = ({ account }: { account: string }, amount: number, reference = `${randomUUID()}`) =>
    success(post(admin, '/v1/mints', { account, amount, reference }));

  return {
    url,
    network,
    admin,
    call,
    get,
    post,
    sign,
    submit,
    register,
    upload,
    mint,
    publish: (photographer: Bearer, form?: Form): Promise<Asset> =>
      success(upload(photographer, form)),
    read: (reader: Bearer, path: string) => success(get(reader, path)),
    proof: (user: Credential, expiresAt = inMinutes(2)) => ({
      token: signProof(user, network, expiresAt),
    }),
    balance: async (user: Bearer): Promise<number> =>
      (await success(get(user, '/v1/wallet'))).balance,

    /** Orders the editorial licence at its price, unless `changes` says otherwise. */
    order(customer: Bearer, asset: Asset, changes: Record<string, unknown> = {}, key?: string) {
      const licence = (changes.licence as Licence | undefined) ?? 'editorial';
      const order = { asset: asset.id, licence, price: asset.prices[licence], ...changes };
      return post(customer, '/v1/orders', order, key);
    },

    async customerWith(coins: number): Promise<User> {
      const customer = await register('customer');
      await mint(customer, coins);
      return customer;
    },
  };
}
