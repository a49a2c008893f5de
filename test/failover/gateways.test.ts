import { readProof } from '../../protocol/credentials';
import { LIMITS } from '../../protocol/limits';
import { unwrap } from '../../protocol/refusals';
import {
  type Answer,
  closeMocks,
  cutOff,
  deadUrl,
  json,
  listen,
  mockGateway,
  NETWORK,
  problem,
  silence,
} from '../support/mock-gateway';
import {
  Client,
  createToken,
  OutcomeUnknownError,
  RefusalError,
  UnreachableError,
} from '../../client';

afterEach(closeMocks);

const token = createToken('admin');
const clientOf = (...gateways: string[]) => new Client({ gateways, token });
const order = { account: 'cal', amount: 5, reference: 'BANK-1' };
const minted = json({ id: '1' }, 201);
const wallet = json({ account: 'admin', balance: 7 });
const proxyError =
  (status: number): Answer =>
  (response) =>
    response.writeHead(status).end('<html>');
const halfReply: Answer = (response) =>
  response.writeHead(201, { 'content-length': 99 }).write('{"id', () => response.destroy());

describe('a write', () => {
  const setbacks: [string, Answer, unknown][] = [
    ['a cut connection', cutOff, OutcomeUnknownError],
    ['half a reply', halfReply, OutcomeUnknownError],
    ['504', problem('outcome_unknown'), OutcomeUnknownError],
    ['500', problem('internal'), OutcomeUnknownError],
    ["a proxy's 503", proxyError(503), OutcomeUnknownError],
    ["a proxy's 404", proxyError(404), UnreachableError],
    ["a gateway's 503", problem('unavailable'), UnreachableError],
    ['429', problem('rate_limited', {}, { 'retry-after': '0' }), RefusalError],
  ];

  test.each(setbacks)('goes to the next gateway with the same id after %s', async (_, answer) => {
    const [first, second] = [await mockGateway([answer]), await mockGateway([minted])];

    const result = await clientOf(first.url, second.url).mint(order);

    expect(result).toEqual({ created: true, mint: { id: '1' } });
    const { id, fingerprint } = first.signed()[0];
    expect(second.signed()).toMatchObject([{ id, fingerprint, input: order }]);
  });

  test.each(setbacks)('gives up with the right error after only %s', async (_, answer, kind) => {
    const gateway = await mockGateway([answer]);
    await expect(clientOf(gateway.url).mint(order)).rejects.toBeInstanceOf(kind);
    expect(gateway.received.length).toBeLessThanOrEqual(3);
  });

  test("is sent again to a lone gateway, under the caller's id", async () => {
    const gateway = await mockGateway([cutOff, minted]);
    await clientOf(gateway.url).mint(order, { requestId: 'job:7' });
    expect(gateway.signed().map(({ id }) => id)).toEqual(['job:7', 'job:7']);
  });

  test('is not repeated after a refusal, which keeps its figures', async () => {
    const first = await mockGateway([problem('insufficient_coins', { missing: 3 })]);
    const second = await mockGateway([minted]);

    const refusal = await clientOf(first.url, second.url)
      .mint(order)
      .catch((error) => error);

    expect(refusal).toBeInstanceOf(RefusalError);
    expect([refusal.code, refusal.data]).toEqual(['insufficient_coins', { missing: 3 }]);
    expect([first.received.length, second.received.length]).toEqual([1, 0]);
  });

  test("stays unknown if a later refusal is the gateway's and not the ledger's", async () => {
    const gateway = await mockGateway([cutOff, problem('unauthenticated')]);
    await expect(clientOf(gateway.url).mint(order)).rejects.toBeInstanceOf(OutcomeUnknownError);
  });

  test('did nothing if no connection was made', async () => {
    await expect(clientOf(await deadUrl()).mint(order)).rejects.toBeInstanceOf(UnreachableError);
  });

  test('stays unknown when the gateway that took it cannot be reached again', async () => {
    const gateway = await mockGateway([() => gateway.close()]);
    await expect(clientOf(gateway.url).mint(order, { requestId: 'r1' })).rejects.toMatchObject({
      name: 'OutcomeUnknownError',
      requestId: 'r1',
    });
  });

  test('stays unknown when its repeat is turned away unread', async () => {
    const gateway = await mockGateway([
      cutOff,
      problem('rate_limited', {}, { 'retry-after': '600' }),
    ]);
    await expect(clientOf(gateway.url).mint(order)).rejects.toBeInstanceOf(OutcomeUnknownError);
  });

  test("is never sent to another market's gateway", async () => {
    const home = await mockGateway([cutOff]);
    const other = await mockGateway([minted], { network: 'x'.repeat(20) });
    await expect(clientOf(home.url, other.url).mint(order)).rejects.toThrow(OutcomeUnknownError);
    expect(other.received).toEqual([]);
  });

  test('with bad input is refused before anything is sent', async () => {
    const gateway = await mockGateway([minted]);
    const client = clientOf(gateway.url);
    await expect(client.mint({ ...order, amount: 12.5 })).rejects.toThrow('whole number');
    await expect(client.mint(order, { requestId: 'a b' })).rejects.toThrow('requestId');
    expect(gateway.received).toEqual([]);
  });
});

test('a hung gateway is left, and the one that answered is asked first from then on', async () => {
  const [hung, well] = [await mockGateway([silence]), await mockGateway([wallet])];
  const mute = await listen(silence);
  const client = new Client({ gateways: [mute.url, hung.url, well.url], token, timeoutMs: 2500 });

  expect((await client.wallet()).balance).toBe(7);
  await client.wallet();

  expect([hung.received.length, well.received.length]).toEqual([1, 2]);
});

test('a read whose reply is lost did nothing', async () => {
  const gateway = await mockGateway([cutOff]);
  await expect(clientOf(gateway.url).wallet()).rejects.toBeInstanceOf(UnreachableError);
});

test('a server that is no gateway is named as such', async () => {
  const site = await listen((response) => response.end('<html>'));
  await expect(clientOf(site.url).wallet()).rejects.toThrow('not a HyperPubSub gateway');
});

test('a key pinned to one market is refused by the gateway of another', async () => {
  const gateway = await mockGateway([wallet], { network: 'x'.repeat(20) });
  const client = new Client({ gateways: [gateway.url], token, network: NETWORK });
  await expect(client.wallet()).rejects.toMatchObject({ code: 'wrong_network' });
});

test("signatures expire by the gateway's clock, and the token is never sent", async () => {
  const skewMs = -24 * 3_600_000;
  const gateway = await mockGateway([wallet, minted], { skewMs });
  const client = clientOf(gateway.url);
  await client.wallet();
  await client.mint(order);

  const bearer = gateway.received[0].headers.authorization.replace('Bearer ', '');
  for (const { expiresAt } of [unwrap(readProof(bearer)).payload, ...gateway.signed()]) {
    const leftMs = Date.parse(expiresAt) - (Date.now() + skewMs);
    expect(leftMs).toBeGreaterThan(0);
    expect(leftMs).toBeLessThan(LIMITS.requestLifetimeMs);
  }
  const sent = gateway.received.map(({ headers, body }) => JSON.stringify(headers) + body).join();
  expect(sent).not.toContain(token.split('.')[2]);
});

test('a list follows its cursor through an empty page', async () => {
  const gateway = await mockGateway([
    json({ items: [{ cursor: 1 }], cursor: 1, more: true }),
    json({ items: [], cursor: 900, more: true }),
    json({ items: [{ cursor: 950 }], cursor: 960, more: false }),
  ]);
  const cursors = [];
  for await (const entry of clientOf(gateway.url).feed({ topics: ['a', 'b'] })) {
    cursors.push(entry.cursor);
  }
  expect(cursors).toEqual([1, 950]);
  expect(gateway.received[2].url).toBe('/v1/feed?topic=a&topic=b&after=900');
});

test.each(['localhost:8080', 'ftp://127.0.0.1', ''])('%j is not a gateway URL', (url) => {
  expect(() => clientOf(url)).toThrow('A gateway is a URL');
});
