import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import type { Asset } from '../../protocol/asset';
import type { Upload } from '../../protocol/http/replies';
import { intent, orderIntent, publishIntent } from '../../protocol/intents';
import { LIMITS } from '../../protocol/limits';
import { INITIAL_SETTINGS, offerOf } from '../../protocol/trade';
import { type Form, formOf, success, type User } from '../support/http';
import { describeWithPhotos, drawPhoto, sampleManifest, samplePhoto } from '../support/photos';
import { expectRefusal, filesIn, useGateway } from './fixture';

const market = useGateway();
let pia: User;
beforeAll(async () => void (pia = await market.register('photographer')));

const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');
const original = (user: { token: string }, { id }: Asset) =>
  market.get(user, `/v1/assets/${id}/original`);

/** From registration to download, with passwords and tokens, as curl would do it. */
async function tellStory(file: Buffer, name: string): Promise<Asset> {
  const join = (name: string, role: string) =>
    success(market.call('POST', '/v1/accounts', { json: { name, role, password: 'long enough' } }));
  const seller = await join(`seller-${name}`, 'photographer');
  const buyer = await join(`buyer-${name}`, 'customer');
  const { cursor } = await market.read(buyer, '/v1/feed?after=latest');

  const published = await market.upload(seller, { file, name, topics: 'politics', editorial: 50 });
  expect(published).toMatchObject({
    status: 201,
    body: { sha256: sha256(file), bytes: file.length, fileName: name, status: 'available' },
  });
  const { items } = await market.read(buyer, `/v1/feed?topic=politics&after=${cursor}`);
  expect(items).toEqual([{ cursor: cursor + 1, type: 'published', asset: published.body }]);
  const [{ asset }] = items;

  await market.mint({ account: buyer.account.name }, 120);
  expect(await market.order(buyer, asset)).toMatchObject({
    status: 201,
    body: { sha256: asset.sha256, price: 50, customer: buyer.account.name, status: 'active' },
  });
  expect([await market.balance(buyer), await market.balance(seller)]).toEqual([70, 50]);

  const download = await original(buyer, asset);
  expect(download.bytes.equals(file)).toBe(true);
  expect(download.headers.get('Content-Type')).toBe('image/jpeg');
  return asset;
}

test('a drawn picture is published, found, bought and downloaded', async () => {
  const asset = await tellStory(await drawPhoto('story'), 'drawn.jpg');
  expect(asset).toMatchObject({ format: 'jpeg', width: 640, caption: null, keywords: [] });
});

describeWithPhotos('a press handout', () => {
  test('is published with its own text, found, bought and downloaded', async () => {
    const name = 'press-handout-navy.jpg';
    const { hasGps, ...facts } = sampleManifest().find(({ file }) => file === name)!.expect;
    expect(hasGps).toBe(false);
    expect(await tellStory(readFileSync(samplePhoto(name)), name)).toMatchObject({
      ...facts,
      takenAt: `${facts.takenAt}T12:51:32-05:00`,
    });
  });
});

describe('an upload', () => {
  test("keeps the bytes after a JPEG's end marker", async () => {
    const file = Buffer.concat([await drawPhoto('trailer'), Buffer.from('a motion clip')]);
    const asset = await market.publish(pia, { file });
    expect((await original(pia, asset)).bytes.equals(file)).toBe(true);
  });

  test("of the caller's own bytes again gives the asset unchanged", async () => {
    const file = await drawPhoto('twice');
    const asset = await market.publish(pia, { file, title: 'First' });
    const again = await market.upload(pia, { file, title: 'Second', editorial: 9 });
    expect([again.status, again.body]).toEqual([200, asset]);
  });

  test('takes text at its limits, in three-byte characters', async () => {
    const caption = '写'.repeat(LIMITS.captionLength);
    const keywords = Array.from({ length: LIMITS.keywords }, (_, n) => `${'真'.repeat(23)}${n}`);
    const asset = await market.publish(pia, { caption, keywords, editorial: LIMITS.price });
    expect(asset).toMatchObject({ caption, keywords, prices: { editorial: LIMITS.price } });
  });

  test.each(['Москва зимой.jpg', '東京タワー.jpg', 'القاهرة.jpg', "l'été (1) 100% 📷.jpg"])(
    'keeps the name %s',
    async (name) => {
      const asset = await market.publish(pia, { name });
      expect(asset.fileName).toBe(name);
      const header = (await original(pia, asset)).headers.get('Content-Disposition')!;
      expect(header).toMatch(/^attachment; filename="[ -~]+\.jpg"; filename\*=UTF-8''[\w%.-]+$/);
      expect(decodeURIComponent(header.split("''")[1]!)).toBe(name);
    },
  );

  test('as kind=file is not inspected, has no preview, and is never served as a page', async () => {
    const file = Buffer.from('<html><p>Running order</p></html>');
    const asset = await market.publish(pia, { file, kind: 'file', name: 'order.html' });
    expect(asset).toMatchObject({ kind: 'file', format: null, width: null, height: null });
    expectRefusal(await market.get(pia, `/v1/assets/${asset.id}/preview`), 'not_found', /preview/);
    const { bytes, headers } = await original(pia, asset);
    expect(bytes.equals(file)).toBe(true);
    expect(headers.get('Content-Type')).toBe('application/octet-stream');
  });

  test('that was damaged in the store is never delivered whole', async () => {
    const asset = await market.publish(pia);
    const blobs = filesIn(join(market.dataDir, 'store/blobs'));
    writeFileSync(
      blobs.find((path) => path.endsWith(asset.sha256))!,
      Buffer.alloc(asset.bytes),
    );
    await expect(original(pia, asset)).rejects.toThrow(/terminated/);
  });

  test.each([1, 500_000])('whose copy has another length, %i, is refused', async (bytes) => {
    const asset = await market.publish(pia);
    const blobs = filesIn(join(market.dataDir, 'store/blobs'));
    writeFileSync(
      blobs.find((path) => path.endsWith(asset.sha256))!,
      Buffer.alloc(bytes),
    );
    expect(await original(pia, asset)).toMatchObject({
      status: 409,
      body: { code: 'original_lost' },
    });
  });
});

test('previews are smaller JPEGs that need no licence, and are made again if lost', async () => {
  const file = await drawPhoto('preview', { width: 2400, height: 1600, format: 'png' });
  const { id, sha256: hash } = await market.publish(pia, { file });
  const cal = await market.register('customer');
  const fetchPreview = (size: string) => market.get(cal, `/v1/assets/${id}/preview?size=${size}`);

  const preview = await fetchPreview('preview');
  const large = await sharp(preview.bytes).metadata();
  const small = await sharp((await fetchPreview('thumbnail')).bytes).metadata();
  expect([preview.headers.get('Content-Type'), large.format]).toEqual(['image/jpeg', 'jpeg']);
  expect(large.width).toBeLessThan(2400);
  expect(small.width).toBeLessThan(large.width);

  rmSync(join(market.dataDir, 'store/records/previews', hash), { recursive: true });
  expect((await fetchPreview('preview')).bytes.equals(preview.bytes)).toBe(true);
});

describe('a client that signs for itself', () => {
  const prices = { editorial: 50, commercial: null, exclusive: null };
  const asked = { fileName: 'signed.jpg', topics: ['sport'], prices, embargo: null };
  const stage = (user: User, form: Form) =>
    success(market.call('POST', '/v1/uploads', { ...market.proof(user), body: formOf(form) }));
  const publish = (user: User, upload: Upload) =>
    market.submit(market.sign(user, publishIntent(asked, upload)));

  test('publishes only bytes that its own account has uploaded', async () => {
    const upload = await stage(pia, { file: await drawPhoto('claimed') });
    const other = await market.register('photographer');
    expectRefusal(await publish(other, upload), 'upload_required', /has not uploaded/);
    const unsent = { ...upload, file: { ...upload.file, sha256: '0'.repeat(64) } };
    expectRefusal(await publish(pia, unsent), 'upload_required', /has not uploaded/);
    expect(await publish(pia, upload)).toMatchObject({ status: 201, body: upload.file });
  });

  test.each([
    [{ width: 6000 }, 'invalid_input', /width must be 640/],
    [{ bytes: 1 }, 'invalid_input', /bytes must be/],
    [{ format: 'tiff' }, 'invalid_input', /format must be jpeg/],
    [{ kind: 'file' }, 'upload_required', /as a file/],
  ] as const)('cannot claim %j', async (lie, code, detail) => {
    const upload = await stage(pia, { file: await drawPhoto('facts') });
    expectRefusal(
      await publish(pia, { ...upload, file: { ...upload.file, ...lie } }),
      code,
      detail,
    );
  });

  test('can send a request again, and ask what became of it', async () => {
    const asset = await market.publish(pia);
    const cal = await market.customerWith(50);
    const order = (id: string, price: number) => {
      const wanted = orderIntent(
        { asset: asset.id, licence: 'editorial', price },
        offerOf(asset),
        INITIAL_SETTINGS,
      );
      return market.submit(market.sign(cal, wanted, { id }));
    };
    const status = (id: string, user = cal) =>
      market.get(market.proof(user), `/v1/requests/trades/${id}`);
    const { body: problem } = await order('cheap', 1);
    const { body: result } = await order('fair', 50);

    expect(await order('fair', 50)).toMatchObject({ status: 201, body: result });
    const { traceId, ...recorded } = problem;
    expect(traceId).toBeDefined();
    expect((await status('cheap')).body).toMatchObject({ status: 'refused', problem: recorded });
    expect((await status('fair')).body).toMatchObject({ status: 'done', result });
    expectRefusal(await status('unsent'), 'not_found', /sending it again is safe/);
    expectRefusal(await status('fair', pia), 'not_found', /no outcome/);
  });

  test("cannot use up another account's request id with a forgery", async () => {
    const erasing = intent('profile.set', { hash: null });
    const forger = { ...pia, key: { ...(await market.register('customer')).key, id: pia.key.id } };
    const forged = await market.submit(market.sign(forger, erasing, { id: 'mine' }));
    expectRefusal(forged, 'bad_signature', /signature/);
    expect((await market.submit(market.sign(pia, erasing, { id: 'mine' }))).status).toBe(200);
  });
});
