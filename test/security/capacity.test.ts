import { join } from 'node:path';
import type { Capacity } from '../../gateway/http/capacity';
import { KIB, MIB } from '../../protocol/limits';
import { useStreams } from '../support/event-source';
import type { User } from '../support/http';
import { requestHead, useRawConnections } from '../support/raw-http';
import { until } from '../support/wait';
import { beginUpload, expectRefusal, filesIn, useGateway } from '../http/fixture';

const market = useGateway();
const connect = useRawConnections();
const listen = useStreams();
let pia: User;
let pam: User;
beforeAll(async () => {
  [pia, pam] = [await market.register('photographer'), await market.register('photographer')];
});

const limitTo = (capacity: Partial<Capacity>, rateLimit = true) =>
  market.restart({ capacity, rateLimit });
const bearer = ({ token }: { token: string }) => ({ Authorization: `Bearer ${token}` });
const spooled = () => filesIn(join(market.dataDir, 'spool')).length;
const readers = async () => (await market.read(market.admin, '/v1/status')).liveReaders;

describe('connections', () => {
  const probe = async () => {
    const { socket, answer } = await connect(market.url, requestHead('GET /health/live'));
    return { socket, ...(await answer()) };
  };

  /** The first is the one on which the fixture asked for the market's id. */
  async function fillTo(count: number) {
    const held = [];
    for (let open = 1; open < count; open++) held.push(await probe());
    expect(held.map(({ status }) => status)).toEqual(held.map(() => 200));
    return held;
  }

  test('are limited for an address, and one that closes makes room', async () => {
    await limitTo({ connectionsPerAddress: 3 });
    const [first] = await fillTo(3);
    const refused = await probe();
    expectRefusal(refused, 'rate_limited', /3 connections at once from one address/);
    expect(refused.head).toMatch(/Retry-After: 1\r\n[^]*Connection: close/);
    first!.socket.destroy();
    await until('there is room', async () => (await probe()).status === 200);
  });

  test.each([{ rateLimit: false }, { rateLimit: true, trustProxy: 'loopback' }])(
    'are limited only in all with %j',
    async (options) => {
      await market.restart({ ...options, capacity: { connections: 4, connectionsPerAddress: 1 } });
      await fillTo(4);
      expectRefusal(await probe(), 'unavailable', /limit of 4 connections/);
    },
  );
});

describe('streams and long polls', () => {
  const poll = (by: User) => market.get(by, '/v1/feed?after=latest&wait=30');

  test('are limited for an account and in all, and pages are not', async () => {
    await limitTo({ readersPerAccount: 2, readers: 3 });
    const stream = await listen(market, pia, '/v1/feed');
    const polled = poll(pia);
    await until('both are open', async () => (await readers()) === 2);
    expectRefusal(await poll(pia), 'rate_limited', /2 streams and long polls .* one account/);
    expect((await listen(market, pia, '/v1/feed')).reply.statusCode).toBe(429);
    expect((await listen(market, pam, '/v1/feed')).reply.statusCode).toBe(200);
    expectRefusal(await poll(pam), 'unavailable', /limit of 3 streams and long polls/);
    expect((await market.get(pia, '/v1/feed')).status).toBe(200);

    stream.close();
    await market.publish(pia);
    expect((await polled).status).toBe(200);
    await until('both have ended', async () => (await readers()) === 1);
    expect((await listen(market, pia, '/v1/feed')).reply.statusCode).toBe(200);
  });

  test('that are pipelined on a connection that then closes hold nothing', async () => {
    await limitTo({});
    const head = requestHead('GET /v1/feed', { ...bearer(pia), Accept: 'text/event-stream' });
    const { socket } = await connect(market.url, head.repeat(3));
    await until('the first is open', async () => (await readers()) > 0);
    socket.destroy();
    await until('none is left', async () => (await readers()) === 0);
  });
});

test('uploads in flight are limited for an account and in all', async () => {
  await limitTo({ uploadsPerAccount: 2, uploads: 3 });
  const begin = (by: User, fill: number) =>
    beginUpload(market.url, by.token, { file: Buffer.alloc(64 * KIB, fill), kind: 'file' });
  const [first, second] = [await begin(pia, 1), await begin(pia, 2)];
  await until('two are spooled', () => spooled() === 2);
  expectRefusal(await market.upload(pia), 'rate_limited', /2 uploads at once for one account/);
  const third = await begin(pam, 3);
  await until('three are spooled', () => spooled() === 3);
  expectRefusal(await market.upload(pam), 'unavailable', /limit of 3 uploads/);

  first.cut();
  await until('a cut upload makes room', async () => (await market.upload(pia)).status === 201);
  for (const upload of [second, third]) {
    upload.finish();
    expect((await upload.answer).status).toBe(201);
  }
});

test("--rate-limit off lifts an account's limits on streams and uploads", async () => {
  await limitTo({ readersPerAccount: 0, uploadsPerAccount: 0 }, false);
  expect((await listen(market, pia, '/v1/feed')).reply.statusCode).toBe(200);
  expect((await market.upload(pia)).status).toBe(201);
});

describe('a slow client', () => {
  const pieces = (text: string, size: number) => text.match(new RegExp(`[^]{1,${size}}`, 'g'))!;

  test('must send its headers in time', async () => {
    await limitTo({ headersMs: 1000 });
    const head = requestHead('GET /health');
    const [quick, slow, mute] = await Promise.all([1, 2, 3].map(() => connect(market.url)));
    quick!.trickle(pieces(head, 15), 50);
    slow!.trickle(pieces(head, 1), 100);
    expect((await quick!.answer()).status).toBe(200);
    expectRefusal(await slow!.answer(), 'too_slow', /headers must arrive within 1 s/);
    expectRefusal(await mute!.answer(), 'too_slow', /headers/);
  });

  test('must send a JSON body in time, even one that has been refused', async () => {
    await limitTo({ bodyMs: 800 });
    async function send(headers: object, pieceSize: number) {
      const body = JSON.stringify({ label: 'x'.repeat(60), scopes: ['read'] });
      const head = requestHead('POST /v1/keys', { ...headers, 'Content-Length': body.length });
      const connection = await connect(market.url, head);
      connection.trickle(pieces(body, pieceSize), 100);
      return connection;
    }
    expect((await (await send(bearer(pia), 30)).answer()).status).toBe(201);
    const slow = await send(bearer(pia), 1);
    const unwanted = await send({}, 1);
    expectRefusal(await slow.answer(), 'too_slow', /JSON body must arrive within 0.8 s/);
    expect((await unwanted.answer()).status).toBe(401);
    await until('both are cut', () => slow.socket.destroyed && unwanted.socket.destroyed);
    expect(unwanted.socket.bytesWritten).toBeLessThan(requestHead('POST /v1/keys').length + 60);
  });

  test('may upload for long above the least rate, and not below it', async () => {
    await limitTo({ uploadWindowMs: 600, minBytesPerSecond: 2000, bodyMs: 600, uploads: 1 });
    async function upload(bytesPerSecond: number) {
      const part = (name: string, value: string) =>
        `--b\r\nContent-Disposition: form-data; name=${name}\r\n\r\n${value}\r\n`;
      const file = part('"file"; filename="a.txt"', 'x'.repeat(8000));
      const body = `${part('"kind"', 'file')}${file}--b--\r\n`;
      const head = requestHead('POST /v1/uploads', {
        ...bearer(pia),
        'Content-Type': 'multipart/form-data; boundary=b',
        'Content-Length': body.length,
      });
      const connection = await connect(market.url, head);
      connection.trickle(pieces(body, bytesPerSecond / 20), 50);
      return connection.answer();
    }
    expectRefusal(await upload(1000), 'too_slow', /at least 2000 bytes a second/);
    await until('the spool is empty', () => spooled() === 0);
    await until('its place is free', async () => (await market.upload(pia)).status === 201);
    expect((await upload(4000)).status).toBe(201);
  });

  test('must keep up that rate with the rest of a form that is already refused', async () => {
    await limitTo({ uploadWindowMs: 600, minBytesPerSecond: 2000, uploads: 1 });
    const head = requestHead('POST /v1/uploads', {
      ...bearer(pia),
      'Content-Type': 'multipart/form-data; boundary=b',
      'Content-Length': MIB,
    });
    const part = '--b\r\nContent-Disposition: form-data; name="photo"; filename="a.txt"\r\n\r\nxx';
    const connection = await connect(market.url, head + part);
    connection.trickle(pieces('x'.repeat(8000), 1), 50);
    expectRefusal(await connection.answer(), 'too_slow', /at least 2000 bytes a second/);
    await until('its place is free', async () => (await market.upload(pia)).status === 201);
  });

  const IMPATIENT = { unreadMs: 800, minBytesPerSecond: 100 * MIB };

  test('may pause a download, and is cut off if it takes nothing for too long', async () => {
    await limitTo(IMPATIENT);
    const { id, bytes } = await market.publish(pia, { file: Buffer.alloc(24 * MIB), kind: 'file' });
    const path = `GET /v1/assets/${id}/original`;
    const head = requestHead(path, { ...bearer(pia), Connection: 'close' });
    const [halting, stalled] = [await connect(market.url, head), await connect(market.url, head)];
    let nextPauseAt = 0;
    halting.socket.on('data', () => {
      if (halting.socket.bytesRead < nextPauseAt) return;
      nextPauseAt += 6 * MIB;
      halting.socket.pause();
      setTimeout(() => halting.socket.resume(), 300);
    });
    await until('the first has it all', () => halting.socket.destroyed);
    expect(halting.socket.bytesRead).toBeGreaterThan(bytes);

    await until('the second is cut off', async () =>
      (await market.get(market.admin, '/metrics')).bytes.includes('{code="too_slow"} 1'),
    );
    stalled.socket.resume();
    await until('it notices', () => stalled.socket.destroyed);
    expect(stalled.socket.bytesRead).toBeLessThan(bytes);
  });

  test('loses a stream that it does not read, and keeps one that is only quiet', async () => {
    await limitTo(IMPATIENT, false);
    const quiet = await listen(market, pam, '/v1/feed?after=latest&topic=weather');
    const headers = { ...bearer(pia), Accept: 'text/event-stream' };
    await connect(market.url, requestHead('GET /v1/feed?after=latest', headers));
    await until('both are open', async () => (await readers()) === 2);
    // The kernel's buffers take megabytes before the gateway notices anything.
    const form = { caption: '語'.repeat(8000), keywords: '語'.repeat(7000) };
    const isOneCutOff = async () => {
      await Promise.all(Array.from({ length: 10 }, () => market.publish(pia, form)));
      return (await readers()) === 1;
    };
    await until('one is cut off', isOneCutOff, { limitMs: 150_000 });
    expect(quiet.hasEnded).toBe(false);
  }, 180_000);
});

test('what is not HTTP, or has headers over 16 KiB, gets a problem too', async () => {
  await limitTo({});
  const answerTo = async (text: string) => (await connect(market.url, text)).answer();
  const padded = (bytes: number) => requestHead('GET /health', { Padding: 'x'.repeat(bytes) });
  expectRefusal(await answerTo('hello\r\n\r\n'), 'invalid_input', /well-formed HTTP/);
  expectRefusal(await answerTo('GET /health HTTP/1.1\r\n\r\n'), 'invalid_input', /Host header/);
  expect((await answerTo(padded(16 * KIB - 100))).status).toBe(200);
  const refused = await answerTo(padded(16 * KIB));
  expectRefusal(refused, 'too_large', /16 KiB/);
  expect(refused.head).toContain(`X-Request-Id: ${refused.body.traceId}`);
});
