import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MIB } from '../../protocol/limits';
import { marketAt, success } from '../support/http';
import { type Serve, startServe } from '../support/serve';
import { until } from '../support/wait';
import { beginUpload, expectRefusal, filesIn } from '../http/fixture';

let dataDir: string;
let serve: Serve;
beforeEach(async () => {
  dataDir = mkdtempSync(join(tmpdir(), 'hps-process-'));
  serve = await startServe({ dataDir, args: ['--log-level', 'debug'] });
});
afterEach(async () => {
  await serve.kill();
  rmSync(dataDir, { recursive: true, force: true });
});

test('logs name each request and hold no token or password, wherever it was put', async () => {
  const market = await marketAt(serve.url, serve.adminToken);
  const { call } = market;
  const json = { name: 'pia', password: 'MARKER-right', role: 'photographer' };
  const { token } = await success(call('POST', '/v1/accounts', { json }));
  const made = await success(market.post({ token }, '/v1/keys', { label: 'k', scopes: ['read'] }));
  const proof = market.proof(await market.register('customer'));
  await market.balance(proof);
  await market.mint({ account: 'pia' }, 5);
  await call('POST', '/v1/sessions', { json: { name: 'pia', password: 'MARKER-wrong' } });
  await call('POST', '/v1/sessions', { json: { name: 'MARKER-as-name', password: 'x' } });
  await call('POST', '/v1/sessions', { body: '{"password":"MARKER-broken' });
  await call('GET', `/v1/wallet?token=${token}`, { headers: { Cookie: 'token=MARKER-cookie' } });
  await call('GET', `/v1/accounts/${token}`, { token: 'MARKER-bearer' });
  await call('GET', `/${token}`);
  // A failure of the gateway's own is logged in most detail.
  rmSync(join(dataDir, 'spool'), { recursive: true });
  writeFileSync(join(dataDir, 'spool'), '');
  const failure = await market.upload({ token });
  expect(failure.body).toMatchObject({ code: 'internal' });
  expect(failure.body.detail).not.toContain(dataDir);
  await serve.stop();

  const lines = serve
    .stderr()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ route: '/v1/sessions', status: 401, code: 'wrong_password' }),
      expect.objectContaining({ route: '/v1/mints', status: 201, account: 'admin' }),
      expect.objectContaining({ msg: 'a request failed' }),
    ]),
  );
  const { traceId } = failure.body;
  expect(lines).toContainEqual(expect.objectContaining({ msg: 'a request failed', traceId }));
  expect(lines).toContainEqual(expect.objectContaining({ status: 500, traceId }));
  expect(lines.filter((line) => line.status && !line.traceId)).toEqual([]);
  const output = serve.stdout() + serve.stderr();
  expect(output).not.toMatch(/marker/i);
  for (const bearer of [token, made.token, proof.token, serve.adminToken]) {
    expect(output).not.toContain(bearer.split('.')[2]);
  }
});

test('SIGTERM turns new callers away, lets an upload in flight finish, and exits with 0', async () => {
  const market = await marketAt(serve.url, serve.adminToken);
  const pia = await market.register('photographer');
  const file = Buffer.alloc(MIB, 7);
  const upload = await beginUpload(serve.url, pia.token, { file, kind: 'file' });
  await until('the file is being spooled', () => filesIn(join(dataDir, 'spool')).length > 0);

  const exit = serve.stop();
  const statusOf = async (path: string) => (await market.call('GET', path)).status;
  await until('it drains', async () => (await statusOf('/health/ready')) === 503);
  expect([await statusOf('/health/live'), await statusOf('/health')]).toEqual([200, 503]);
  for (const form of [{}, { file: Buffer.alloc(4 * MIB), kind: 'file' }]) {
    expectRefusal(await market.upload(pia, form), 'unavailable', /shutting down/);
  }
  const headers = { Accept: 'text/event-stream' };
  await expect(market.call('GET', '/v1/feed', { ...pia, headers })).rejects.toThrow('fetch failed');
  upload.finish();
  const { status, body: asset } = await upload.answer;

  expect([status, await exit]).toEqual([201, 0]);
  serve = await startServe({ dataDir });
  const resumed = await marketAt(serve.url, serve.adminToken);
  expect((await resumed.get(pia, `/v1/assets/${asset.id}/original`)).bytes.equals(file)).toBe(true);
});
