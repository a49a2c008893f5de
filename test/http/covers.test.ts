import { createHash, randomUUID } from 'node:crypto';
import sharp from 'sharp';
import { publishIntent } from '../../protocol/intents';
import { type Form, formOf, type Market, marketAt, success, type User } from '../support/http';
import { drawPhoto } from '../support/photos';
import { type Serve, startServe } from '../support/serve';

let serve: Serve;
let market: Market;
let pia: User;
beforeAll(async () => {
  serve = await startServe();
  market = await marketAt(serve.url, serve.adminToken);
  pia = await market.register('photographer');
});
afterAll(() => serve?.stop());

const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

function withCover(cover: Buffer, form: Form = {}) {
  const file = Buffer.from(randomUUID());
  const body = formOf({ topics: 'sport', editorial: 5, kind: 'file', file, ...form });
  body.append('cover', new Blob([new Uint8Array(cover)]), 'cover.jpg');
  return market.call('POST', '/v1/assets', { token: pia.token, body });
}

test("a file's previews come from its cover, even one that she has published", async () => {
  const cover = await drawPhoto('cover', { width: 300, height: 500 });
  await market.publish(pia, { file: cover });
  const asset = await success(withCover(cover));
  expect(asset).toMatchObject({ kind: 'file', cover: sha256(cover), width: null });
  const { bytes } = await market.get(pia, `/v1/assets/${asset.id}/preview`);
  expect(await sharp(bytes).metadata()).toMatchObject({ width: 300, height: 500 });
});

test('a killed picture is neither served as a cover nor taken as a new one', async () => {
  const cover = await drawPhoto('doomed');
  const photo = await market.publish(pia, { file: cover });
  const { id } = await success(withCover(cover));
  await success(market.post(market.admin, `/v1/assets/${photo.id}/kill`, { reason: 'Stolen' }));
  expect((await market.get(pia, `/v1/assets/${id}/preview`)).status).toBe(410);
  expect((await market.get(pia, `/v1/assets/${id}/original`)).status).toBe(200);
  expect((await withCover(cover)).body.code).toBe('asset_killed');
});

test('a file without a cover has no preview', async () => {
  const { id } = await market.publish(pia);
  expect((await market.get(pia, `/v1/assets/${id}/preview`)).body.code).toBe('not_found');
});

test('a cover must be a picture, and of a file', async () => {
  expect((await withCover(Buffer.from('%PDF-1.7 and so on'))).body.detail).toMatch(/^The cover/);
  const onPhoto = await withCover(await drawPhoto(1), { kind: 'photo', file: await drawPhoto(2) });
  expect(onPhoto.body.code).toBe('invalid_input');
});

test('a signed publication cannot name a cover that its account never sent', async () => {
  const other = await market.register('photographer');
  const theirs = await market.publish(other, { file: await drawPhoto('theirs') });
  const body = formOf({ file: Buffer.from(randomUUID()), kind: 'file' });
  const upload = await success(market.call('POST', '/v1/uploads', { token: pia.token, body }));
  const { prices, topics, sha256: cover } = theirs;
  const asked = { fileName: 'a.bin', topics, prices, embargo: null, cover };
  const answer = await market.submit(market.sign(pia, publishIntent(asked, upload)));
  expect(answer.body).toMatchObject({
    code: 'upload_required',
    detail: expect.stringContaining('cover'),
  });
});

test('a hash finds its asset, with the scope read or publish', async () => {
  const asset = await market.publish(pia);
  const statusWith = async (scope: string) => {
    const key = await success(market.post(pia, '/v1/keys', { label: scope, scopes: [scope] }));
    return (await market.get(key, `/v1/files/${asset.sha256}`)).status;
  };
  expect(await market.read(pia, `/v1/files/${asset.sha256}`)).toEqual(asset);
  expect(await Promise.all(['read', 'publish', 'download'].map(statusWith))).toEqual([
    200, 200, 403,
  ]);
  expect((await market.get(pia, `/v1/files/${'0'.repeat(64)}`)).status).toBe(404);
});

test("an admin's kill and release free the hash for its true owner", async () => {
  const file = await drawPhoto('stolen');
  const stolen = await market.publish(await market.register('photographer'), { file });
  await success(market.post(market.admin, `/v1/assets/${stolen.id}/kill`, { reason: 'Stolen' }));
  expect((await market.get(pia, `/v1/files/${stolen.sha256}`)).status).toBe(404);
  expect((await market.upload(pia, { file })).status).toBe(410);
  await success(
    market.post(market.admin, `/v1/assets/${stolen.id}/release`, { account: pia.account }),
  );
  expect((await market.upload(pia, { file })).status).toBe(201);
});

test.each([
  ['2999-01-31T18:00+01:00', true],
  ['2001-01-31T18:00+01:00', false],
])('with an embargo until %s, both previews have a red band: %s', async (embargo, banded) => {
  const create = {
    width: 1500,
    height: banded ? 900 : 1000,
    channels: 3,
    background: 'blue',
  } as const;
  const file = await sharp({ create }).jpeg().toBuffer();
  const { id } = await market.publish(pia, { file, embargo, creator: 'Pia L' });
  for (const size of ['preview', 'thumbnail']) {
    const { bytes } = await market.get(pia, `/v1/assets/${id}/preview?size=${size}`);
    const [red] = await sharp(bytes).raw().toBuffer();
    expect(red > 128).toBe(banded);
    expect((await sharp(bytes).metadata()).xmp.toString()).toContain('Pia L');
  }
});
