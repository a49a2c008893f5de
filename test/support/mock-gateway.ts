import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type Asset, NO_CREDENTIALS, NO_TEXT } from '../../protocol/asset';
import { sha256Hex } from '../../protocol/hashing';
import type { Offers } from '../../protocol/http/replies';
import { REFUSAL_STATUS, type RefusalCode, unwrap } from '../../protocol/refusals';
import { readRequest } from '../../protocol/request';
import { hashTerms, INITIAL_SETTINGS, offerOf, termsFor } from '../../protocol/trade';

export const NETWORK = 'n'.repeat(20);

export interface Received {
  method: string;
  url: string;
  headers: IncomingMessage['headers'];
  body: Buffer;
}
export type Answer = (response: ServerResponse, request: Received) => unknown;

export const json =
  (body: unknown, status = 200, headers = {}): Answer =>
  (response) =>
    response.writeHead(status, headers).end(JSON.stringify(body));

export function problem(code: RefusalCode, data = {}, headers = {}): Answer {
  const status = REFUSAL_STATUS[code];
  return json(
    { type: 'about:blank', title: code, status, code, detail: code, ...data },
    status,
    headers,
  );
}

export const cutOff: Answer = (response) => response.destroy();
export const silence: Answer = () => undefined;

const open = new Set<() => Promise<void>>();

/** For `afterEach`. */
export async function closeMocks(): Promise<void> {
  await Promise.all([...open].map((close) => close()));
}

/** A server on loopback that hands each whole request to `answer`. */
export async function listen(answer: Answer) {
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (body)
      answer(response, {
        method: request.method!,
        url: request.url!,
        headers: request.headers,
        body,
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = async () => {
    if (!open.delete(close)) return;
    server.close().closeAllConnections();
    await once(server, 'close');
  };
  open.add(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

/** The address of a server that has just closed. */
export async function deadUrl(): Promise<string> {
  const server = await listen(silence);
  await server.close();
  return server.url;
}

/** Answers health checks itself, and other requests with `answers` in turn, repeating the last. */
export async function mockGateway(answers: Answer[], { network = NETWORK, skewMs = 0 } = {}) {
  const received: Received[] = [];
  const server = await listen((response, request) => {
    const time = new Date(Date.now() + skewMs).toISOString();
    if (request.url === '/health') return json({ status: 'ok', network, time })(response, request);
    if (request.url === '/health/live') return json({})(response, request);
    // It keeps no part of an upload.
    if (request.method === 'HEAD') return response.writeHead(404).end();
    received.push(request);
    return answers[Math.min(received.length, answers.length) - 1]!(response, request);
  });
  const signed = () =>
    received
      .filter(({ url }) => url === '/v1/requests')
      .map(({ body }) => unwrap(readRequest(JSON.parse(body.toString()).request, network)));
  return { ...server, received, signed };
}

export function assetOf(bytes: Buffer, changes: Partial<Asset> = {}): Asset {
  return {
    ...NO_TEXT,
    id: 'a'.repeat(20),
    version: 1,
    status: 'available',
    photographer: 'pia',
    kind: 'photo',
    sha256: sha256Hex(bytes),
    bytes: bytes.length,
    format: 'jpeg',
    width: 4,
    height: 3,
    fileName: 'goal.jpg',
    topics: ['sport'],
    prices: { editorial: 50, commercial: null, exclusive: 900 },
    embargo: null,
    publishedAt: '2027-01-31T18:00:00.000Z',
    updatedAt: '2027-01-31T18:00:00.000Z',
    reason: null,
    credentials: NO_CREDENTIALS,
    ...changes,
  };
}

export function offersOf(asset: Asset, earlierLicences = 0): Offers {
  const offers = (['editorial', 'commercial', 'exclusive'] as const).flatMap((licence) => {
    const price = asset.prices[licence];
    if (price === null || asset.status !== 'available') return [];
    const terms = termsFor(INITIAL_SETTINGS, offerOf(asset), licence);
    return { licence, price, terms, termsHash: hashTerms(terms) };
  });
  return { asset, offers, earlierLicences, held: [] };
}
