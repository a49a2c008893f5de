import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import type { Asset } from '../../protocol/asset';
import { sha256Hex } from '../../protocol/hashing';
import { expectRefusal, useGateway } from '../http/fixture';
import { formOf, success, type User } from '../support/http';
import {
  bytes,
  exifSegment,
  gpsField,
  IIM,
  iimSegment,
  withSegments,
} from '../support/photo-files';
import { describeWithPhotos, drawScene, samplePhoto } from '../support/photos';

const market = useGateway();
let pia: User, sam: User;
beforeAll(async () => {
  [pia, sam] = [await market.register('photographer'), await market.register('photographer')];
});

const smaller = (file: Buffer) => sharp(file).resize(400).jpeg({ quality: 50 }).toBuffer();
const patch = ({ token }: User, { id }: Asset, file: Buffer) =>
  market.call('PATCH', `/v1/assets/${id}`, { token, body: formOf({ file }) });
const lastReview = async (user: User) => (await market.read(user, '/v1/reviews')).items.at(-1);
const decide = (id: number, allow: boolean) =>
  success(market.post(market.admin, `/v1/reviews/${id}/decision`, { allow, reason: 'Looked' }));
const buy = async (asset: Asset, licence = 'editorial') => {
  const customer = await market.customerWith(1000);
  await success(market.order(customer, asset, { licence }));
  return customer;
};

test('her own picture with a new caption is a correction, and what she typed stands', async () => {
  const scene = await drawScene('own');
  const captioned = (caption: string) =>
    withSegments(scene, iimSegment([IIM.caption, caption], [IIM.city, 'Oslo']));
  const { id, sha256 } = await market.publish(pia, { file: captioned('Berg'), city: 'Typed' });

  const { status, body } = await market.upload(pia, { file: captioned('Borg'), editorial: 1 });

  expect([status, body.corrected]).toEqual([200, ['caption']]);
  expect(body).toMatchObject({
    id,
    sha256,
    caption: 'Borg',
    city: 'Typed',
    prices: { editorial: 50 },
  });
  expect(body.warnings).toEqual([expect.stringContaining('now a correction: caption')]);
  expect(await market.read(pia, `/v1/files/${sha256Hex(captioned('Borg'))}`)).toMatchObject({ id });
  const older = await market.publish(pia, { file: bytes(captioned('Berg'), 'x') });
  expect(older).toMatchObject({ id, version: 2 });
});

test("another's picture is refused as a photo, a file, a cover and a replacement", async () => {
  const scene = await drawScene('stolen');
  const { id } = await market.publish(pia, { file: scene });
  const own = await market.publish(sam, { file: await drawScene('his') });
  const file = bytes(scene, 'x');

  for (const answer of [
    await market.upload(sam, { file }),
    await market.upload(sam, { file, kind: 'file' }),
    await market.upload(sam, { cover: file }),
    await patch(sam, own, file),
  ]) {
    expectRefusal(answer, 'already_published', new RegExp(`this picture, as ${id}`));
  }
});

test.each<[string, (image: sharp.Sharp) => sharp.Sharp, object]>([
  ['smaller', (image) => image.resize(300), {}],
  ['grey', (image) => image.greyscale(), {}],
  ['mirrored', (image) => image.flop(), {}],
  ['turned', (image) => image.rotate(90), {}],
  ['turned and mirrored, as a file', (image) => image.rotate(270).flop().png(), { kind: 'file' }],
])('a copy that is %s waits for an admin', async (name, change, form) => {
  const scene = await drawScene(name);
  const first = await market.publish(pia, { file: scene });
  const { cursor } = await market.read(pia, '/v1/feed?after=latest');

  const held = await market.publish(sam, { file: await change(sharp(scene)).toBuffer(), ...form });

  expect(held).toMatchObject({ status: 'held', warnings: [expect.stringContaining(first.id)] });
  expect((await market.read(pia, `/v1/feed?after=${cursor}`)).items).toEqual([]);
  expectRefusal(await market.get(pia, `/v1/assets/${held.id}`), 'unknown_asset', /no asset/);
  expectRefusal(
    await market.order(await market.customerWith(50), held),
    'unknown_asset',
    /no asset/,
  );
  const { id } = await lastReview(sam);
  for (const side of ['asset', 'resembles']) {
    expect((await market.get(market.admin, `/v1/reviews/${id}/preview?of=${side}`)).status).toBe(
      200,
    );
  }
  expectRefusal(await market.get(pia, `/v1/reviews/${id}`), 'not_found', /no review/);
  await decide(id, true);
  expect(await market.read(pia, `/v1/assets/${held.id}`)).toMatchObject({ status: 'available' });
});

test('what she sends last is what waits, and she can take it back', async () => {
  const scene = await drawScene('waiting');
  await market.publish(pia, { file: scene });
  const file = await smaller(scene);
  const { id } = await market.publish(sam, { file, caption: 'Wrong' });
  const later = { caption: 'Right', embargo: '2999-01-01T00:00:00.000Z' };

  expect(await market.publish(sam, { file, ...later })).toMatchObject({ id, ...later });

  expect((await lastReview(sam)).held).toMatchObject(later);
  await success(market.post(sam, `/v1/assets/${id}/withdraw`, {}));
  const review = await lastReview(sam);
  expect(review.status).toBe('cancelled');
  await expect(decide(review.id, true)).rejects.toThrow('cancelled already');
});

test("a resize does not undo an admin's withdrawal", async () => {
  const scene = await drawScene('pulled');
  const { id } = await market.publish(sam, { file: scene });
  await success(market.post(market.admin, `/v1/assets/${id}/withdraw`, { reason: 'Stolen' }));
  expect((await market.publish(sam, { file: await smaller(scene) })).status).toBe('held');
});

test('another file of her picture says what it did not change', async () => {
  const scene = await drawScene('located');
  const position = exifSegment(gpsField());
  const file = withSegments(scene, position, iimSegment([IIM.city, 'Oslo']));
  await market.publish(pia, { file, gps: 'keep' });

  const { warnings } = await market.publish(pia, { file: withSegments(scene, position) });

  expect(warnings.join()).toMatch(/lacks text that the asset keeps: city.*buyers still get that/);
  expect(warnings.join()).not.toContain('was removed');
});

describeWithPhotos('camera raw', () => {
  test('is known by its image data too', async () => {
    const [raw, form] = [
      readFileSync(samplePhoto('raw-pixel7.dng')),
      { kind: 'file', gps: 'keep' },
    ];
    const { id } = await market.publish(pia, { file: raw, ...form });
    const file = bytes(raw, 'x');
    expectRefusal(await market.upload(sam, { file, ...form }), 'already_published', /this picture/);
    expect((await market.publish(pia, { file, ...form })).id).toBe(id);
  });
});

test('flat pictures match nothing', async () => {
  const flat = (background: string) =>
    sharp({ create: { width: 64, height: 48, channels: 3, background } })
      .png()
      .toBuffer();
  await market.publish(pia, { file: await flat('#808080') });
  expect((await market.publish(sam, { file: await flat('#818181') })).status).toBe('available');
});

test('her own frames publish freely, are shown to the buyer, and wait once one is sold', async () => {
  const scene = await drawScene('burst');
  const first = await market.publish(pia, { file: scene, exclusive: 100 });
  const second = await market.publish(pia, { file: await smaller(scene), exclusive: 100 });
  await buy(first);
  const similar = async () => (await market.read(sam, `/v1/assets/${second.id}/offers`)).similar;
  expect(await similar()).toEqual([{ asset: first.id, licences: 1, isSoldExclusively: false }]);

  await buy(first, 'exclusive');
  await market.restart();

  expect(await similar()).toMatchObject([{ isSoldExclusively: true }]);
  const third = await market.publish(pia, { file: await sharp(scene).flip().toBuffer() });
  expect([third.status, (await lastReview(pia)).resembles.cause]).toEqual(['held', 'sold']);
  const repriced = await market.call('PATCH', `/v1/assets/${first.id}`, {
    token: pia.token,
    json: { prices: { editorial: 1 } },
  });
  expect(repriced.body.warnings).toEqual([expect.stringContaining('sold exclusively')]);
});

test('a look-alike as a replacement waits, and the earlier file stays meanwhile', async () => {
  const scene = await drawScene('replacement');
  await market.publish(pia, { file: scene });
  const own = await market.publish(sam, { file: await drawScene('harmless') });
  const file = await smaller(scene);

  const { body } = await patch(sam, own, file);

  expect(body).toMatchObject({
    sha256: own.sha256,
    warnings: [expect.stringContaining('is held')],
  });
  await decide((await lastReview(sam)).id, true);
  expect((await market.read(sam, `/v1/assets/${own.id}`)).sha256).toBe(sha256Hex(file));
});

test('a takedown stops look-alikes too, but not those of the owner that it is released to', async () => {
  const scene = await drawScene('taken down');
  const { id } = await market.publish(sam, { file: await smaller(scene) });
  await success(market.post(market.admin, `/v1/assets/${id}/kill`, { reason: 'Stolen' }));
  expect((await market.publish(sam, { file: await sharp(scene).flop().toBuffer() })).status).toBe(
    'held',
  );

  await success(market.post(market.admin, `/v1/assets/${id}/release`, { account: pia.account }));

  await success(market.post(market.admin, `/v1/assets/${id}/kill`, { reason: 'Again' }));
  expect((await market.publish(pia, { file: scene })).status).toBe('available');
});

test('a replaced file stays only for those who had licensed it', async () => {
  const scene = await drawScene('a face');
  const asset = await market.publish(pia, { file: scene });
  const early = await buy(asset);
  const blurred = await success(patch(pia, asset, await smaller(scene)));
  const late = await buy(blurred);
  const statuses = (user: User) =>
    Promise.all(
      ['original', 'download', 'preview'].map(
        async (route) =>
          (await market.get(user, `/v1/assets/${asset.id}/${route}?version=1`)).status,
      ),
    );
  const delivered = async (user: User) =>
    sha256Hex((await market.get(user, `/v1/assets/${asset.id}/download`)).bytes);

  expect([await statuses(early), await statuses(late)]).toEqual([
    [200, 200, 200],
    [403, 403, 404],
  ]);
  expect(await delivered(early)).toBe(blurred.sha256);

  await success(patch(pia, asset, await drawScene('something else')));
  expect([await delivered(early), await delivered(late)]).toEqual([asset.sha256, blurred.sha256]);
  expect((await market.read(late, `/v1/assets/${asset.id}/offers`)).bought).toEqual({
    version: 2,
    isSimilar: false,
  });
});
