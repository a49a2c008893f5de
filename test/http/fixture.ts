import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { type Gateway, type GatewayOptions, startGateway } from '../../gateway';
import { REFUSAL_STATUS, type RefusalCode } from '../../protocol/refusals';
import { type Answer, type Form, formOf, type Market, marketAt } from '../support/http';

export const QUIET = {
  host: '127.0.0.1',
  port: 0,
  rateLimit: false,
  registration: 'open',
  logLevel: 'silent',
} as const;

export interface TestMarket extends Market {
  dataDir: string;
  /** Closes the gateway, runs `meanwhile`, and starts another on the same data. */
  restart(changes?: Partial<GatewayOptions>, meanwhile?: () => unknown): Promise<void>;
}

/** One gateway, in this process, for the enclosing file or `describe`. */
export function useGateway(options: Partial<GatewayOptions> = {}): TestMarket {
  const market = {} as TestMarket;
  let gateway: Gateway | undefined;
  async function start(changes: Partial<GatewayOptions> = {}) {
    gateway = await startGateway({ ...QUIET, dataDir: market.dataDir, ...options, ...changes });
    const adminToken = readFileSync(gateway.adminTokenFile!, 'utf8').trim();
    Object.assign(market, await marketAt(gateway.url, adminToken));
  }
  market.restart = async (changes, meanwhile) => {
    await gateway?.close();
    await meanwhile?.();
    await start(changes);
  };
  beforeAll(() => {
    market.dataDir = mkdtempSync(join(tmpdir(), 'hps-http-'));
    return start();
  });
  afterAll(async () => {
    await gateway?.close();
    rmSync(market.dataDir, { recursive: true, force: true });
  });
  return market;
}

export function expectRefusal(
  answer: Pick<Answer, 'status' | 'body'>,
  code: RefusalCode,
  detail: RegExp,
): void {
  const status = REFUSAL_STATUS[code];
  expect(answer.body).toMatchObject({ status, code, detail: expect.stringMatching(detail) });
  expect(answer.status).toBe(status);
}

export function filesIn(dir: string): string[] {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

export const filesHolding = (dir: string, text: string): string[] =>
  filesIn(dir).filter((path) => readFileSync(path).includes(text));

/** All that a refusal must leave as it was. */
export async function stateOf(market: TestMarket, users: { token: string }[]) {
  return {
    feed: (await market.read(market.admin, '/v1/feed?after=latest')).cursor,
    mints: await market.read(market.admin, '/v1/mints'),
    balances: await Promise.all(users.map(market.balance)),
    licences: await Promise.all(users.map((user) => market.read(user, '/v1/licences'))),
    store: filesIn(join(market.dataDir, 'store')),
    spool: readdirSync(join(market.dataDir, 'spool')),
  };
}

/** Sends the first half of a publication, and leaves the rest to the test. */
export async function beginUpload(url: string, token: string, form: Form, declaredBytes?: number) {
  const encoded = new Response(formOf({ topics: 'sport', editorial: 50, ...form }));
  const body = Buffer.from(await encoded.arrayBuffer());
  const half = body.length >> 1;
  const sending = request(`${url}/v1/assets`, {
    method: 'POST',
    headers: {
      Authorization: `Bearer ${token}`,
      'Content-Type': encoded.headers.get('Content-Type')!,
      'Content-Length': declaredBytes ?? body.length,
    },
  });
  const answer = once(sending, 'response').then(async ([reply]) => ({
    status: (reply as IncomingMessage).statusCode!,
    body: (await json(reply)) as Answer['body'],
  }));
  // A test that hangs up expects no answer.
  answer.catch(() => undefined);
  sending.on('error', () => undefined).write(body.subarray(0, half));
  return { answer, finish: () => sending.end(body.subarray(half)), cut: () => sending.destroy() };
}
