import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { readdirSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { MarketReader } from '../../network/market';
import type { User } from '../support/http';
import { requestHead, useRawConnections } from '../support/raw-http';
import { until } from '../support/wait';
import { useGateway } from './fixture';

const REQUEST_START = 'http.server.request.start';

const market = useGateway({ capacity: { uploads: 1 } });
const connect = useRawConnections();
let pia: User;
beforeAll(async () => {
  pia = await market.register('photographer');
});

/** Sends a whole request, and hangs up while the gateway is still looking up its sender. */
async function hangUpEarly(line: string, type: string, body: string) {
  const { socket } = await connect(market.url);
  let isLookedUp = false;
  function delayLookUp(message: unknown) {
    const { request } = message as { request: IncomingMessage };
    const { confirmed } = MarketReader.prototype;
    const spy = jest.spyOn(MarketReader.prototype, 'confirmed');
    spy.mockImplementationOnce(async function (this: MarketReader, ...args) {
      spy.mockRestore();
      const caller = await confirmed.apply(this, args);
      socket.destroy();
      await until('the gateway notices', () => request.destroyed);
      isLookedUp = true;
      return caller;
    });
    unsubscribe(REQUEST_START, delayLookUp);
  }
  subscribe(REQUEST_START, delayLookUp);
  const headers = { 'Content-Type': type, 'Content-Length': body.length };
  socket.write(requestHead(line, { ...headers, Authorization: `Bearer ${pia.token}` }) + body);
  await until('the gateway goes on without its client', () => isLookedUp);
}

test('an upload whose sender hangs up before it is read holds no slot and no folder', async () => {
  const form = '--b\r\nContent-Disposition: form-data; name="kind"\r\n\r\nfile\r\n--b--\r\n';
  await hangUpEarly('POST /v1/uploads', 'multipart/form-data; boundary=b', form);

  await until('the one slot is free', async () => (await market.upload(pia)).status === 201);
  expect(readdirSync(join(market.dataDir, 'spool'))).toEqual([]);
});

test('a request whose sender hangs up before it is read is not done without its body', async () => {
  const { id } = await market.publish(pia);
  const path = `/v1/assets/${id}/withdraw`;
  await hangUpEarly(`POST ${path}`, 'application/json', JSON.stringify({ reason: 'Sold' }));

  // Both go through one lane in turn, so the withdrawal would be done by now.
  await market.publish(pia);
  expect(await market.read(pia, `/v1/assets/${id}`)).toMatchObject({ status: 'available' });
});
