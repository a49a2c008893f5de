import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import express from 'express';
import { MIB } from '../../protocol/limits';
import { requestHead, useRawConnections } from '../../test/support/raw-http';
import { until } from '../../test/support/wait';
import { capacityFor } from './capacity';
import { listen, type Listener } from './listener';

describe('silence on a connection', () => {
  const connect = useRawConnections();
  let listener: Listener;

  beforeAll(async () => {
    listener = await listen('127.0.0.1', 0, { capacity: capacityFor(true, { silenceMs: 500 }) });
    // As an upload does that waits for its turn at the decoders.
    const app = express().post('/', async (req, res) => {
      await once(req.socket, 'timeout');
      const body = await buffer(req).catch(() => undefined);
      res.json({ bytes: body?.length });
    });
    listener.serve(app.get('/', (_, res) => void res.write('begun')));
  });
  afterAll(() => listener.close());

  const post = (promised: number, sent: number) =>
    connect(listener.url, requestHead('POST /', { 'Content-Length': promised }) + 'x'.repeat(sent));

  test.each([0, 10, MIB])(
    'spares a request of %i bytes that waits for the gateway',
    async (bytes) => {
      expect(await (await post(bytes, bytes)).answer()).toMatchObject({
        status: 200,
        body: { bytes },
      });
    },
  );

  test.each([0, 10])('ends a request whose client stops after %i bytes', async (sent) => {
    const { socket } = await post(20, sent);
    socket.resume();
    await until('it is cut off', () => socket.destroyed);
    expect(socket.bytesRead).toBe(0);
  });

  test.each([
    ['that has asked nothing', '', /^$/],
    ['whose reply has begun and stalls', requestHead('GET /'), /begun/],
  ])('ends a connection %s', async (_, sent, received) => {
    const { socket } = await connect(listener.url, sent);
    expect(await text(socket)).toMatch(received);
  });
});
