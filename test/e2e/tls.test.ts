import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, createToken, type TlsOptions } from '../../client';
import { listenerOptions } from '../../client-cli/serve/options';
import { type Gateway, type GatewayOptions, startGateway } from '../../gateway';
import { plainHttpWarning } from '../../gateway/http/tls';
import { type Certified, certify } from '../support/certificates';
import { runCli, startServe } from '../support/serve';
import { until } from '../support/wait';
import { QUIET } from '../http/fixture';

const dir = mkdtempSync(join(tmpdir(), 'hps-tls-'));
const authority = certify(dir, 'authority');
const own = certify(dir, 'gateway', authority, 'IP:127.0.0.1,DNS:photos.example');
const desk = certify(dir, 'desk', authority, 'DNS:desk.example');
const stranger = certify(dir, 'stranger', certify(dir, 'other-authority'));
const ca = readFileSync(authority.cert);
const pemOf = ({ cert, key }: Certified) => ({ cert: readFileSync(cert), key: readFileSync(key) });

let gateway: Gateway | undefined;
afterEach(() => gateway?.close());
afterAll(() => rmSync(dir, { recursive: true, force: true }));

async function start(tls: GatewayOptions['tls'], more: Partial<GatewayOptions> = {}) {
  gateway = await startGateway({ ...QUIET, dataDir: join(dir, 'data'), tls, ...more });
  return gateway.url;
}

const clientOf = (url: string, tls?: TlsOptions) =>
  new Client({ gateways: [url], token: createToken('cal'), tls });

async function send(url: string, options: RequestOptions = {}): Promise<IncomingMessage> {
  const [reply] = await once(request(url, { ca, agent: false, ...options }).end(), 'response');
  return reply.resume();
}

test('TLS 1.2 and 1.3 are served, and TLS 1.1 and plain HTTP are not', async () => {
  const url = `${await start(own)}/health`;
  expect((await send(url, { maxVersion: 'TLSv1.2' })).statusCode).toBe(200);
  expect((await send(url, { minVersion: 'TLSv1.3' })).statusCode).toBe(200);
  const old = { minVersion: 'TLSv1', maxVersion: 'TLSv1.1', ciphers: 'ALL@SECLEVEL=0' } as const;
  await expect(send(url, old)).rejects.toThrow(/alert protocol version/);
  await expect(fetch(url.replace('https', 'http'))).rejects.toThrow();
});

test('over TLS the cookie is Secure, and HSTS is sent for any host but loopback', async () => {
  const url = await start(own);
  const { headers } = await send(`${url}/v1/sessions/cookie`, { method: 'DELETE' });
  expect(headers['set-cookie']![0]).toContain('; Secure');
  expect(headers['strict-transport-security']).toBeUndefined();
  const named = await send(`${url}/health`, { headers: { Host: 'photos.example' } });
  expect(named.headers['strict-transport-security']).toBe('max-age=31536000');
});

test('the library trusts the authority that it is given, and says why a handshake fails', async () => {
  const url = await start(own);
  expect(await clientOf(url, { ca }).register({ role: 'customer' })).toMatchObject({ name: 'cal' });
  await expect(clientOf(url).health()).rejects.toThrow(/not from a trusted authority/);
  await gateway!.close();
  await expect(clientOf(await start(desk), { ca }).health()).rejects.toThrow(/another host name/);
  await gateway!.close();
  const plain = (await start(undefined)).replace('http', 'https');
  await expect(clientOf(plain).health()).rejects.toThrow(/does not speak TLS/);

  expect(() => clientOf(url, { ca: authority.cert })).toThrow(/tls.ca holds no certificate/);
  expect(() => clientOf(url, { cert: pemOf(desk).cert })).toThrow(/go together/);
});

test('with a client CA, only its certificates get in, and they stand in for no token', async () => {
  const url = await start({ ...own, clientCa: authority.cert });
  expect((await clientOf(url, { ca, ...pemOf(desk) }).health()).status).toBe('ok');
  await expect(clientOf(url, { ca }).health()).rejects.toThrow(/needs a client certificate/);
  await expect(clientOf(url, { ca, ...pemOf(stranger) }).health()).rejects.toThrow(
    /not accept this client certificate/,
  );
  expect((await send(`${url}/v1/me`, pemOf(desk))).statusCode).toBe(401);
});

test('a handshake that never ends holds a connection, until it is cut', async () => {
  const capacity = { connections: 1, headersMs: 1500 };
  const url = await start(own, { capacity });
  const silent = connect(Number(new URL(url).port), '127.0.0.1').resume();
  const cut = once(silent, 'close');
  await once(silent, 'connect');
  expect((await send(`${url}/health`)).statusCode).toBe(503);
  await cut;
  await until('there is room', async () => (await send(`${url}/health`)).statusCode === 200);
});

test.each([
  [{ ...own, cert: join(dir, 'missing') }, /Cannot read --tls-cert .*missing/],
  [{ ...own, key: dir }, /Cannot read --tls-key/],
  [{ ...own, cert: own.key }, /--tls-cert .* holds no certificate/],
  [{ ...own, key: own.cert }, /--tls-key .* holds no private key/],
  [{ ...own, key: desk.key }, /--tls-key .*desk.key is not the key of --tls-cert/],
  [{ ...own, clientCa: own.key }, /--tls-client-ca .* holds no certificate/],
])('an unreadable or mismatched file is named (%#)', async (tls, message) => {
  await expect(start(tls)).rejects.toThrow(message);
});

test('flags that belong together are wrong usage apart', () => {
  expect(() => listenerOptions({ tlsCert: 'a' })).toThrow(/go together/);
  expect(() => listenerOptions({ tlsKey: 'a' })).toThrow(/go together/);
  expect(() => listenerOptions({ tlsClientCa: 'a' })).toThrow(/needs --tls-cert/);
});

test('plain HTTP earns a warning anywhere but on loopback', () => {
  const addresses = ['127.0.0.1', '127.9.9.9', '::1', '0.0.0.0', '::', '192.0.2.1'];
  expect(addresses.filter(plainHttpWarning)).toEqual(['0.0.0.0', '::', '192.0.2.1']);
});

test('serve and the command line take their files from flags and variables', async () => {
  const serve = await startServe({
    args: ['--tls-cert', own.cert, '--tls-key', own.key],
    env: { HYPERPUBSUB_TLS_CLIENT_CA: authority.cert },
  });
  try {
    const env = { HYPERPUBSUB_GATEWAY: serve.url, HYPERPUBSUB_GATEWAY_CA: authority.cert };
    const register = ['register', 'pia', '--role', 'photographer', '--no-password'];
    const flags = ['--client-cert', desk.cert, '--client-key', desk.key];
    expect(await runCli([...register, ...flags], { env })).toMatchObject({ status: 0 });
    expect(await runCli(register, { env })).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('--client-cert'),
    });
    const crossed = { HYPERPUBSUB_CLIENT_CERT: desk.cert, HYPERPUBSUB_CLIENT_KEY: own.key };
    expect((await runCli(register, { env: { ...env, ...crossed } })).stderr).toMatch(
      /HYPERPUBSUB_CLIENT_KEY .* is not the key of HYPERPUBSUB_CLIENT_CERT/,
    );
  } finally {
    await serve.stop();
  }
});
