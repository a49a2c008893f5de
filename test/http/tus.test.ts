import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Upload } from 'tus-js-client';
import { Client } from '../../client';
import { Parts } from '../../gateway/uploads/parts';
import { sha256Hex } from '../../protocol/hashing';
import { LIMITS, MIB } from '../../protocol/limits';
import { TUS_BYTES, tusMetadata } from '../../protocol/tus';
import { droppingLink } from '../support/dropping-link';
import { success, type User } from '../support/http';
import { closeMocks, listen } from '../support/mock-gateway';
import { drawLargePhoto, drawPhoto } from '../support/photos';
import { until } from '../support/wait';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway({ quotaBytes: 40 * MIB });
let pia: User;
beforeEach(async () => void (pia = await market.register('photographer')));
afterEach(closeMocks);

const TUS = { 'Tus-Resumable': '1.0.0' };
const AS_FILE = { topics: ['sport'], editorial: 5, kind: 'file' as const };
const partSizes = () =>
  readdirSync(join(market.dataDir, 'parts'))
    .filter((name) => !name.endsWith('.json'))
    .map((name) => statSync(join(market.dataDir, 'parts', name)).size);

const tus = (method: string, key: string, headers = {}, body?: Buffer, { token } = pia) =>
  market.call(method, `/v1/tus${key && `/${key}`}`, {
    token,
    headers: { ...TUS, ...headers },
    body,
  });
const begin = (key: string, length: number, fields: Record<string, string> = { kind: 'file' }) =>
  tus('POST', '', {
    'Upload-Key': key,
    'Upload-Length': length,
    'Upload-Metadata': tusMetadata(fields),
  });
const patch = (key: string, offset: number, body: Buffer) =>
  tus('PATCH', key, { 'Upload-Offset': offset, 'Content-Type': TUS_BYTES }, body);
const offsetOf = async (key: string) =>
  Number((await tus('HEAD', key)).headers.get('Upload-Offset'));

function saved(name: string, bytes: Buffer): string {
  writeFileSync(join(market.dataDir, name), bytes);
  return join(market.dataDir, name);
}

test('over a link that drops every megabyte or two, a photo is sent under 1.2 times', async () => {
  const photo = await drawLargePhoto('link');
  const link = await droppingLink(market.url, [1_000_000, 1_400_000, 2_000_000]);
  const client = new Client({ gateways: [link.url], token: pia.token });
  const { asset } = await client
    .publish(saved('far.jpg', photo), { topics: ['sport'], editorial: 5 })
    .finally(link.close);
  expect(asset.sha256).toBe(sha256Hex(photo));
  expect(link.counts.drops).toBe(2);
  expect(link.counts.sentBytes / photo.length).toBeLessThan(1.2);
  expect(partSizes()).toEqual([]);
});

test('the library goes on for as long as it gets further, and a later run resumes', async () => {
  const bytes = randomBytes(2_000_000);
  const path = saved('long.bin', bytes);
  const dying = await droppingLink(market.url, [
    300_000,
    300_000,
    300_000,
    300_000,
    ...Array(99).fill(1),
  ]);
  const cut = new Client({ gateways: [dying.url], token: pia.token }).publish(path, AS_FILE);
  await expect(cut.finally(dying.close)).rejects.toThrow('No gateway');
  await market.restart();

  const link = await droppingLink(market.url, [Infinity]);
  const client = new Client({ gateways: [link.url], token: pia.token });
  const { asset } = await client.publish(path, AS_FILE).finally(link.close);
  expect(asset.sha256).toBe(sha256Hex(bytes));
  expect(link.counts.sentBytes).toBeLessThan(900_000);
});

test('a lost answer costs no second sending, and a balancer without affinity no upload', async () => {
  const seen: string[] = [];
  const { url } = await listen(async (response, { url: path, method, headers, body }) => {
    const isUpload = path.startsWith('/v1/tus');
    if (isUpload) seen.push(`${method} ${body.length}`);
    // As a gateway that has no such part answers, after another has said that it has 9 bytes.
    if (seen.length === 1) return response.writeHead(200, { 'upload-offset': 9 }).end();
    const reply = await fetch(market.url + path, {
      method,
      headers,
      ...(body.length > 0 && { body }),
    });
    const answer = Buffer.from(await reply.arrayBuffer());
    if (isUpload && seen.length === 3) return response.destroy();
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(answer);
  });
  const client = new Client({ gateways: [url], token: pia.token });
  await client.publish(saved('lost.bin', randomBytes(300_000)), AS_FILE);
  expect(seen).toEqual(['HEAD 0', 'PATCH 299991', 'POST 300000', 'HEAD 0', 'POST 0']);
});

test("tus's own client resumes too, and what it has sent can be published", async () => {
  const photo = await drawLargePhoto('stock');
  const link = await droppingLink(market.url, [1_200_000]);
  const address = await new Promise<string>((done, onError) => {
    const upload = new Upload(photo, {
      endpoint: `${link.url}/v1/tus`,
      headers: { Authorization: `Bearer ${pia.token}` },
      metadata: { filename: 'mål 写真.jpg', filetype: 'image/jpeg' },
      retryDelays: [0, 0, 0],
      onSuccess: () => done(new URL(upload.url!).pathname),
      onError,
    });
    upload.start();
  }).finally(link.close);
  expect(link.counts.drops).toBe(2);

  const { file, fileName } = await success(market.call('POST', address, { token: pia.token }));
  const listing = { file, fileName, topics: ['sport'], prices: { editorial: 5 } };
  const asset = await success(market.post(pia, '/v1/assets', listing));
  expect(asset).toMatchObject({ sha256: sha256Hex(photo), fileName: 'mål 写真.jpg' });
});

test('a request that has gone silent gives way, and its bytes are kept', async () => {
  await success(begin('silent', 1000));
  const headers = { ...TUS, 'Upload-Offset': 0, 'Content-Type': TUS_BYTES, 'Content-Length': 1000 };
  const silent = request(`${market.url}/v1/tus/silent`, {
    method: 'PATCH',
    headers: { ...headers, Authorization: `Bearer ${pia.token}` },
  });
  const cutOff = once(silent, 'error');
  silent.write(Buffer.alloc(400));
  await until(() => partSizes().includes(400));
  expect(await offsetOf('silent')).toBe(400);
  await cutOff;
  expect((await tus('DELETE', 'silent')).status).toBe(204);
  expect(partSizes()).toEqual([]);
});

test('a request that waits for a slow disk is not taken for a silent one', async () => {
  const { create, lock } = Parts.prototype;
  const disk = new EventEmitter();
  jest.spyOn(Parts.prototype, 'create').mockImplementationOnce(async function (
    this: Parts,
    ...args
  ) {
    const doubted = once(disk, 'doubted');
    disk.emit('asked');
    await doubted;
    return create.apply(this, args);
  });
  jest.spyOn(Parts.prototype, 'lock').mockImplementationOnce(function (this: Parts, id, sender) {
    return lock.call(this, id, { interrupt: () => [sender.interrupt(), disk.emit('doubted')] });
  });
  const bytes = randomBytes(2 * MIB);
  const headers = {
    'Upload-Key': 'slow',
    'Upload-Length': bytes.length + 1,
    'Upload-Metadata': tusMetadata({ kind: 'file' }),
    'Content-Type': TUS_BYTES,
  };
  const [{ status }, offset] = await Promise.all([
    tus('POST', '', headers, bytes),
    once(disk, 'asked').then(() => offsetOf('slow')),
  ]).finally(() => jest.restoreAllMocks());
  expect([status, offset]).toEqual([201, bytes.length]);
  await success(tus('DELETE', 'slow'));
});

test('limits and the quota hold, and a part is for its account alone', async () => {
  expectRefusal(await begin('huge', LIMITS.uploadBytes + 1), 'too_large', /512 MiB/);
  expectRefusal(await begin('big', 41 * MIB), 'limit_reached', /quota/);
  expectRefusal(await begin('odd', 5, { gps: 'maybe' }), 'invalid_input', /gps/);
  expectRefusal(await market.call('POST', '/v1/tus', pia), 'unsupported_version', /1\.0\.0/);

  await success(begin('own', 10));
  await success(patch('own', 0, Buffer.from('12345')));
  expectRefusal(await patch('own', 4, Buffer.from('5')), 'wrong_offset', /byte 5/);
  expectRefusal(await patch('own', 5, Buffer.from('too much')), 'too_large', /Upload-Length/);
  expectRefusal(await tus('POST', 'own'), 'wrong_offset', /Only 5/);
  const sam = await market.register('photographer');
  expect((await tus('HEAD', 'own', {}, undefined, sam)).status).toBe(404);
  await success(patch('own', 5, Buffer.from('67890')));
  expect((await success(tus('POST', 'own'))).file.sha256).toBe(sha256Hex('1234567890'));

  const torn = (await drawPhoto('torn')).subarray(0, 900);
  await success(begin('torn', 900, {}));
  await success(patch('torn', 0, torn));
  for (let tries = 0; tries < 2; tries++)
    expectRefusal(await tus('POST', 'torn'), 'invalid_image', /trunc/);
  expect(partSizes()).toEqual([]);
});
