import {
  type Answer,
  closeMocks,
  json,
  listen,
  mockGateway,
  NETWORK,
  silence,
} from '../support/mock-gateway';
import { Client, createToken } from '../../client';

afterEach(closeMocks);

/** Longer than a test may last, so that no time-out can be what moves a client on. */
const FOR_EVER_MS = 600_000;
const token = createToken('admin');
const clientOf = (...gateways: { url: string }[]) =>
  new Client({ gateways: gateways.map(({ url }) => url), token, timeoutMs: FOR_EVER_MS });
const order = { account: 'cal', amount: 5, reference: 'BANK-1' };
const minted = json({ id: '1' }, 201);

const entry =
  (cursor: number): Answer =>
  (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(`id: ${cursor}\ndata: ${JSON.stringify({ cursor })}\n\n`);
  };

/** Passes its health check, and then does with probes and calls as it is told. */
function gatewayThat(onProbe: Answer, onCall: Answer) {
  return listen((response, request) => {
    const health = json({ status: 'ok', network: NETWORK, time: new Date().toISOString() });
    const answers: Record<string, Answer> = { '/health': health, '/health/live': onProbe };
    (answers[request.url] ?? onCall)(response, request);
  });
}

/** Holds its one call until it has been probed twice, so a whole check has come and gone. */
async function slowGateway(onProbe: Answer) {
  const seen = { calls: 0, probes: 0 };
  let finish = () => {};
  const gateway = await gatewayThat(
    (response, request) => {
      if (++seen.probes === 2) finish();
      onProbe(response, request);
    },
    (response, request) => {
      seen.calls += 1;
      finish = () => void minted(response, request);
    },
  );
  return { ...gateway, seen };
}

test('a write leaves a gateway that has frozen, and keeps its id', async () => {
  const well = await mockGateway([minted]);
  await clientOf(await gatewayThat(silence, silence), well).mint(order, { requestId: 'job:7' });
  expect(well.signed()).toMatchObject([{ id: 'job:7' }]);
});

test('a reader leaves a stream whose gateway has frozen, and goes on from its cursor', async () => {
  const well = await mockGateway([entry(2)]);
  const client = clientOf(await gatewayThat(silence, entry(1)), well);

  const cursors: number[] = [];
  for await (const { cursor } of client.follow({ after: 0 }, { silenceMs: FOR_EVER_MS })) {
    if (cursors.push(cursor) === 2) break;
  }

  expect(cursors).toEqual([1, 2]);
  expect(well.received[0]!.url).toContain('after=1');
});

test.each<[string, Answer]>([
  ['answers probes', json({})],
  ['hangs up on probes, as one does that is stopping', (response) => response.destroy()],
])('a slow gateway that %s is waited for', async (_, onProbe) => {
  const [slow, other] = [await slowGateway(onProbe), await mockGateway([minted])];
  await clientOf(slow, other).mint(order);
  expect([slow.seen.calls, other.received.length]).toEqual([1, 0]);
});

test('a gateway is not left for one that is just as silent', async () => {
  let finish = () => {};
  const first = await gatewayThat(silence, (response, request) => {
    finish = () => void minted(response, request);
  });
  const asked: string[] = [];
  const second = await listen((_, { url }) => {
    asked.push(url);
    finish();
  });

  await clientOf(first, second).mint(order);

  expect(asked).toEqual(['/health/live']);
});

test('when every gateway has been left in turn, the next round waits', async () => {
  let calls = 0;
  // Each ignores probes only while it has the call, and so looks frozen beside the other.
  const wavering = () => {
    let isBusy = false;
    return gatewayThat(
      (response, request) => isBusy || json({})(response, request),
      (response, request) => {
        isBusy = true;
        response.on('close', () => (isBusy = false));
        if (++calls === 3) minted(response, request);
      },
    );
  };

  const { created } = await clientOf(await wavering(), await wavering()).mint(order);

  expect([created, calls]).toEqual([true, 3]);
});
