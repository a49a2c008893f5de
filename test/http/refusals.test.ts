import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { startGateway } from '../../gateway';
import type { Asset } from '../../protocol/asset';
import { shortId } from '../../protocol/hashing';
import { intent, orderIntent } from '../../protocol/intents';
import { LIMITS, MIB } from '../../protocol/limits';
import type { RefusalCode } from '../../protocol/refusals';
import { generateKey } from '../../protocol/signing';
import { INITIAL_SETTINGS, offerOf } from '../../protocol/trade';
import { type Answer, type Form, formOf, inMinutes, success, type User } from '../support/http';
import { drawPhoto } from '../support/photos';
import { until } from '../support/wait';
import { beginUpload, expectRefusal, filesIn, QUIET, stateOf, useGateway } from './fixture';

const market = useGateway();
const password = 'correct horse';
const UNKNOWN_ID = shortId('test', 'nothing');
let pia: User, cal: User, asset: Asset, photo: Buffer;

beforeAll(async () => {
  pia = await market.register('photographer', 'pia');
  cal = await market.customerWith(60);
  await market.mint(pia, 500);
  asset = await market.publish(pia, { file: await drawPhoto('published'), commercial: 200 });
  photo = await drawPhoto('never published');
  await success(signUp({ name: 'ada' }));
});

const signUp = (fields: object) =>
  market.call('POST', '/v1/accounts', { json: { password, role: 'customer', ...fields } });
const logIn = (name: string, password: string) =>
  market.call('POST', '/v1/sessions', { json: { name, password } });
const publish = (form: Form) => market.upload(pia, { file: photo, ...form });
const mint = (fields: object, by: { token: string } = market.admin) =>
  market.post(by, '/v1/mints', { account: 'pia', amount: 5, reference: 'bank-1', ...fields });
const rawOrder = (body: string) => market.call('POST', '/v1/orders', { token: cal.token, body });
const numbered = (count: number) => Array.from({ length: count }, (_, n) => `word${n}`);

function signedOrder(changes: object = {}, signer: User = cal): string {
  const asked = { asset: asset.id, licence: 'editorial', price: 50 } as const;
  return market.sign(signer, orderIntent(asked, offerOf(asset), INITIAL_SETTINGS), changes);
}

function withSignatureOf(request: string, other: string): string {
  return request.replace(/[^.]+$/, other.split('.')[2]!);
}

// prettier-ignore
const cases: [string, RefusalCode, RegExp, () => Promise<Answer>][] = [
  ['a wrong password', 'wrong_password', /password is wrong/, () => logIn('ada', 'wrong horse')],
  ['a login to no account', 'wrong_password', /password is wrong/, () => logIn('nobody', password)],
  ['a login to an account with no password', 'wrong_password', /wrong/, () => logIn('pia', '')],
  ['a taken name', 'name_taken', /ada is taken/, () => signUp({ name: 'ada' })],
  ['a taken name in capitals', 'name_taken', /ada is taken/, () => signUp({ name: ' ADA ' })],
  ['the name admin', 'name_reserved', /admin is reserved/, () => signUp({ name: 'Admin' })],
  ['the name platform', 'name_reserved', /reserved/, () => signUp({ name: 'platform' })],
  ['the admin role', 'invalid_input', /register as an admin/, () => signUp({ name: 'eve', role: 'admin' })],
  ['a short password', 'invalid_input', /password .* 8/, () => signUp({ name: 'eve', password: 'short' })],

  ['an unknown topic', 'unknown_topic', /sprot.*animal, .*weather/, () => publish({ topics: 'sport,sprot' })],
  ['no topic', 'invalid_input', /topics/, () => publish({ topics: undefined })],
  ['a price of 0', 'invalid_input', /editorial must be a whole number/, () => publish({ editorial: 0 })],
  ['a negative price', 'invalid_input', /editorial must be a whole number/, () => publish({ editorial: -5 })],
  ['a price of 12.50', 'invalid_input', /exclusive must be a whole number/, () => publish({ exclusive: '12.50' })],
  ['no price', 'invalid_input', /at least one of editorial/, () => publish({ editorial: undefined })],
  ['a mistyped field', 'invalid_input', /no field called .*captoin/, () => publish({ captoin: 'x' })],
  ['no file', 'invalid_input', /No file came/, () => publish({ file: undefined })],
  ['an empty photo', 'invalid_image', /empty/, () => publish({ file: Buffer.alloc(0) })],
  ['an empty file', 'invalid_input', /empty/, () => publish({ file: Buffer.alloc(0), kind: 'file' })],
  ['a truncated photo', 'invalid_image', /truncated/, () => publish({ file: photo.subarray(0, photo.length >> 1) })],
  ['text sent as a photo', 'unsupported_media', /must be JPEG/, () => publish({ file: Buffer.from('Dear desk, no picture today.'), name: 'a.jpg' })],
  ['JSON sent as an upload', 'invalid_input', /multipart/, () => market.post(pia, '/v1/assets', {})],
  ['a customer publishing', 'role_forbidden', /photographer/, () => market.upload(cal, { file: photo })],
  ["another photographer's bytes", 'already_published', /Another photographer/, async () =>
    market.upload(await market.register('photographer'), { file: await drawPhoto('published') })],

  ['too few coins', 'insufficient_coins', /140 missing/, () => market.order(cal, asset, { licence: 'commercial' })],
  ['a changed price', 'price_changed', /costs 50 coins, not 40/, () => market.order(cal, asset, { price: 40 })],
  ['an order at 12.50', 'invalid_input', /price must be a whole/, () => market.order(cal, asset, { price: 12.5 })],
  ["one's own photo", 'own_asset', /your own/, () => market.order(pia, asset)],
  ['a licence not on offer', 'licence_not_offered', /editorial, commercial/, () => market.order(cal, asset, { licence: 'exclusive', price: 50 })],
  ['a version yet to come', 'version_changed', /no version 2/, () => market.order(cal, asset, { version: 2 })],
  ['other terms', 'terms_changed', /terms/, () => market.order(cal, asset, { termsHash: '0'.repeat(64) })],
  ['an unknown asset', 'unknown_asset', /no asset/, () => market.order(cal, asset, { asset: UNKNOWN_ID })],
  ['a download without a licence', 'licence_required', /no active licence/, () => market.get(cal, `/v1/assets/${asset.id}/original`)],
  ["another's wallet", 'role_forbidden', /admin/, () => market.get(cal, '/v1/wallet?account=pia')],
  ['a mint by a customer', 'role_forbidden', /admin/, () => mint({}, cal)],
  ['a mint to no account', 'unknown_account', /nobody/, () => mint({ account: 'nobody' })],
  ['a mint of 0', 'invalid_input', /amount must be a whole/, () => mint({ amount: 0 })],

  ['a forged signature', 'bad_signature', /signature/, () => market.submit(withSignatureOf(signedOrder(), signedOrder()))],
  ["a stranger's key", 'unauthenticated', /not know that key/, () => market.submit(signedOrder({}, { ...cal, key: generateKey() }))],
  ['an expired request', 'request_expired', /expired at/, () => market.submit(signedOrder({ expiresAt: inMinutes(-5) }))],
  ["another network's request", 'wrong_network', /signed for the market/, () => market.submit(signedOrder({ network: UNKNOWN_ID }))],
  ['a signed registration as admin', 'invalid_input', /register as an admin/, () => {
    const key = generateKey();
    const input = { role: 'admin' as never, publicKey: key.publicKey, label: 'x', login: false };
    return market.submit(market.sign({ account: 'eve', key }, intent('account.register', input)));
  }],
  ['no bearer', 'unauthenticated', /Authorization: Bearer/, () => market.call('GET', '/v1/feed')],
  ['half a token', 'unauthenticated', /whole token/, () => market.get({ token: cal.token.slice(0, 30) }, '/v1/feed')],

  ['broken JSON', 'invalid_input', /JSON/, () => rawOrder('{"asset":')],
  ['no body', 'invalid_input', /required/, () => rawOrder('')],
  ['a bad idempotency key', 'invalid_input', /Idempotency-Key/, () => market.order(cal, asset, {}, 'two words')],
  ['a badly encoded address', 'invalid_input', /encoded/, () => market.get(cal, '/v1/accounts/%E0%A4')],
  ['a JSON body over the limit', 'too_large', /256 KiB/, () => rawOrder(`{${' '.repeat(LIMITS.jsonBodyBytes)}}`)],
  ['a caption over the limit', 'invalid_input', /caption .*8,?000/, () => publish({ caption: 'x'.repeat(8001) })],
  ['a caption far over the limit', 'too_large', /caption/, () => publish({ caption: 'x'.repeat(50_000) })],
  ['too many keywords', 'invalid_input', /keywords .*300/, () => publish({ keywords: numbered(301) })],
  ['too many topics', 'invalid_input', /topics .*10/, () => publish({ topics: numbered(11) })],
  ['a price over the limit', 'invalid_input', /1000000000/, () => publish({ editorial: LIMITS.price + 1 })],
  ['a feed page over the limit', 'invalid_input', /limit .*500/, () => market.get(cal, '/v1/feed?limit=501')],
  ['a listing over the limit', 'invalid_input', /limit .*500/, () => market.get(cal, '/v1/assets?limit=501')],
  ['a feed of an unknown topic', 'unknown_topic', /Choose from/, () => market.get(cal, '/v1/feed?topic=sprot')],
];

test.each(cases)('%s is refused with %s, and changes nothing', async (_, code, detail, send) => {
  const before = await stateOf(market, [pia, cal]);
  expectRefusal(await send(), code, detail);
  expect(await stateOf(market, [pia, cal])).toEqual(before);
});

test('a refusal for too few coins gives the number that is missing', async () => {
  const { body } = await market.order(cal, asset, { licence: 'commercial' });
  expect(body.missing).toBe(140);
});

test('an upload whose sender hangs up half way leaves no file behind', async () => {
  const before = await stateOf(market, [pia]);
  const spool = join(market.dataDir, 'spool');
  const upload = await beginUpload(market.url, pia.token, { file: Buffer.alloc(MIB) });
  await until('the file is being spooled', () => filesIn(spool).length > 0);
  upload.cut();
  await until('the spool is empty', () => readdirSync(spool).length === 0);
  expect(await stateOf(market, [pia])).toEqual(before);
});

test('a multipart body that stops half way is refused, and leaves no file behind', async () => {
  const before = await stateOf(market, [pia]);
  const whole = new Response(formOf({ topics: 'sport', editorial: 5, file: Buffer.alloc(MIB) }));
  const headers = { 'Content-Type': whole.headers.get('Content-Type')! };
  const body = (await whole.arrayBuffer()).slice(0, MIB / 2);
  const answer = await market.call('POST', '/v1/assets', { token: pia.token, headers, body });
  expectRefusal(answer, 'upload_incomplete', /cut off/);
  expect(await stateOf(market, [pia])).toEqual(before);
});

test('an upload that declares too many bytes is refused before they are sent', async () => {
  const before = await stateOf(market, [pia]);
  const upload = await beginUpload(market.url, pia.token, { file: photo }, 600 * MIB);
  expectRefusal(await upload.answer, 'too_large', /512 MiB/);
  upload.cut();
  expect(await stateOf(market, [pia])).toEqual(before);
});

test('an idempotency key reused for another file is refused, and stores nothing', async () => {
  await success(market.upload(pia, {}, 'upload-1'));
  const before = await stateOf(market, [pia]);
  const answer = await market.upload(pia, { file: photo }, 'upload-1');
  expectRefusal(answer, 'idempotency_conflict', /upload-1/);
  expect(await stateOf(market, [pia])).toEqual(before);
});

test('a port in use is refused before any folder is made', async () => {
  const dataDir = join(market.dataDir, 'second');
  const port = Number(new URL(market.url).port);
  await expect(startGateway({ ...QUIET, dataDir, port })).rejects.toThrow(/Port \d+ .* in use/);
  expect(existsSync(dataDir)).toBe(false);
});

test("a data folder in use is refused, and its owner's upload goes on", async () => {
  const file = Buffer.alloc(MIB, 1);
  const upload = await beginUpload(market.url, pia.token, { file, kind: 'file' });
  await until('the file is being spooled', () => filesIn(join(market.dataDir, 'spool')).length);
  const second = startGateway({ ...QUIET, dataDir: market.dataDir });
  await expect(second).rejects.toThrow(/data folder .* in use/);
  upload.finish();
  expect(await upload.answer).toMatchObject({ status: 201, body: { bytes: MIB } });
});
