import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { type Action, ACTIONS, type InputOf, type Replies } from '../protocol/actions';
import { type Credential, signProof } from '../protocol/credentials';
import type { Page } from '../protocol/http/replies';
import { type Intent, intent } from '../protocol/intents';
import { LIMITS } from '../protocol/limits';
import { parse } from '../protocol/parse';
import { unwrap } from '../protocol/refusals';
import { newRequestId, signRequest } from '../protocol/request';
import { RequestId } from '../protocol/scalars';
import { type HttpRequest, readReply } from './exchange';
import type { Call, Gateways, Market } from './gateways';
import type { WriteOptions } from './options';

export type Query = Record<string, string | number | readonly string[] | undefined>;

/** Refuses bad input here, in the gateway's own words, before anything is sent. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, subject?: string): T {
  return unwrap(parse(schema, value, subject));
}

export function withQuery(path: string, query: Query): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const one of [value ?? []].flat()) parameters.append(name, String(one));
  }
  return parameters.size > 0 ? `${path}?${parameters.toString()}` : path;
}

export function jsonPost(path: string, body: unknown, headers = {}): HttpRequest {
  const json = { 'content-type': 'application/json', ...headers };
  return { method: 'POST', path, headers: json, body: JSON.stringify(body) };
}

/** Speaks to a market as one key: proofs for reads, signed requests for writes. */
export class Connection {
  constructor(
    readonly gateways: Gateways,
    readonly credential: Credential,
  ) {}

  /** A call that leaves the ledger as it is. */
  withProof<T>({ ask, ...call }: Omit<Call<T>, 'requestId'>): Promise<T> {
    const proven = (request: HttpRequest, market: Market): HttpRequest => {
      const expiresAt = market.timeIn(LIMITS.proofLifetimeMs - LIMITS.clockSkewMs);
      const authorization = `Bearer ${signProof(this.credential, market.network, expiresAt)}`;
      return { ...request, headers: { ...request.headers, authorization } };
    };
    const question = (market: Market): HttpRequest | undefined => {
      const request = ask?.request(market);
      return request && proven(request, market);
    };
    return this.gateways.call({
      ...call,
      ...(ask && { ask: { ...ask, request: question } }),
      request: (market) => proven(call.request(market), market),
    });
  }

  get<T>(path: string, query: Query = {}, signal?: AbortSignal): Promise<T> {
    return this.withProof({
      signal,
      request: () => ({ method: 'GET', path: withQuery(path, query) }),
      read: readReply<T>,
    });
  }

  async *list<T>(path: string, query: Query = {}): AsyncGenerator<T, void> {
    for (let after = query.after; ;) {
      const page = await this.get<Page<T, string | number>>(path, { ...query, after });
      yield* page.items;
      if (!page.more) return;
      after = page.cursor;
    }
  }

  sign<A extends Action>(asked: Intent<A>, id: string, market: Market): string {
    const { account, key } = this.credential;
    const expiresAt = market.timeIn(LIMITS.requestLifetimeMs - LIMITS.clockSkewMs);
    return signRequest({ ...asked, network: market.network, account, id, expiresAt }, key).compact;
  }

  async submit<A extends Action>(
    asked: Intent<A>,
    requestId: string = newRequestId(),
  ): Promise<{ created: boolean; reply: Replies[A] }> {
    const id = checked(RequestId, requestId, 'requestId');
    return this.gateways.call({
      requestId,
      request: (market) => jsonPost('/v1/requests', { request: this.sign(asked, id, market) }),
      read: async (reply: IncomingMessage) => ({
        created: reply.statusCode === 201,
        reply: await readReply<Replies[A]>(reply),
      }),
    });
  }

  /** A write whose input is all the caller's own, and whose reply says all there is to say. */
  async write<A extends Action>(
    action: A,
    input: InputOf<A>,
    { requestId }: WriteOptions,
  ): Promise<Replies[A]> {
    const valid = checked<unknown>(ACTIONS[action].input, input) as InputOf<A>;
    return (await this.submit(intent(action, valid), requestId)).reply;
  }

  /** A write that a password authorises, so the gateway signs it. */
  async submitWithPassword<T>(
    path: string,
    body: unknown,
    requestId: string = newRequestId(),
  ): Promise<T> {
    const headers = { 'idempotency-key': checked(RequestId, requestId, 'requestId') };
    return this.gateways.call({
      requestId,
      request: () => jsonPost(path, body, headers),
      read: readReply<T>,
    });
  }
}
