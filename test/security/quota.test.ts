import { randomBytes, randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MAX_STAGED } from '../../gateway/accounts/staging';
import { MIN_CHARGE_BYTES } from '../../gateway/assets/quota';
import { MAX_ENTRIES } from '../../gateway/assets/usage';
import { FolderBackend } from '../../store/folder-backend';
import { encodeRecord } from '../../store/record-format';
import { shortId } from '../../protocol/hashing';
import { intent } from '../../protocol/intents';
import { MIB } from '../../protocol/limits';
import { type Form, formOf, success, type User } from '../support/http';
import { drawPhoto } from '../support/photos';
import { beginUpload, expectRefusal, filesIn, useGateway } from '../http/fixture';

const market = useGateway({ quotaBytes: MIB });
const stored = () => filesIn(join(market.dataDir, 'store'));
const send = ({ token }: User, form: Form, path = '/v1/uploads') =>
  market.call('POST', path, { token, body: formOf(form) });
const sendBytes = (user: User, bytes: number) =>
  send(user, { file: randomBytes(bytes), kind: 'file' });

/** A refusal says how much is used. */
const used = async (user: User) => (await sendBytes(user, MIB + 1)).body.usedBytes;

let pia: User;
beforeEach(async () => {
  pia = await market.register('photographer');
});
afterEach(() => jest.restoreAllMocks());

test('takes the last byte of the quota, and refuses one more without storing it', async () => {
  await market.publish(pia, { file: randomBytes(MIB / 2), kind: 'file' });
  const before = stored();

  const over = await sendBytes(pia, MIB / 2 + 1);

  expectRefusal(over, 'limit_reached', /quota of 1 MiB, of which 512 KiB is used/);
  expect(stored()).toEqual(before);
  expect((await sendBytes(pia, MIB / 2)).status).toBe(201);
  expectRefusal(await market.upload(pia), 'limit_reached', /quota/);
  expect((await sendBytes(await market.register('photographer'), MIB)).status).toBe(201);
});

test('charges nothing for the same bytes again, at once or when full', async () => {
  const form = { file: randomBytes(MIB), kind: 'file' };

  await Promise.all([1, 2, 3].map(() => success(send(pia, form))));
  await market.publish(pia, form);

  expect(await used(pia)).toBe(MIB);
});

test('counts a cover with its previews, which another credit does not multiply', async () => {
  const file = await drawPhoto('a cover');
  await success(send(pia, { file }, '/v1/covers'));
  const [bytes, before] = [await used(pia), stored()];

  await success(send(pia, { file, credit: 'Another' }, '/v1/covers'));

  expect(bytes).toBeGreaterThan(Math.max(file.length, MIN_CHARGE_BYTES));
  // The repeat's note replaces the first one.
  expect([await used(pia), stored().length]).toEqual([bytes, before.length]);
});

test('refuses a form that cannot fit before it has arrived', async () => {
  const form = { file: randomBytes(1000), kind: 'file' };
  const upload = await beginUpload(market.url, pia.token, form, 2 * MIB);

  expectRefusal(await upload.answer.finally(upload.cut), 'limit_reached', /quota/);
});

test('is not overshot by uploads at once on one gateway', async () => {
  const answers = await Promise.all(Array.from({ length: 10 }, () => sendBytes(pia, MIB / 4)));

  expect(answers.filter(({ status }) => status === 201)).toHaveLength(4);
});

test('gives back what a failed upload was charged', async () => {
  jest.spyOn(FolderBackend.prototype, 'writeFrom').mockRejectedValueOnce(new Error('failed'));

  expect((await sendBytes(pia, MIB)).status).toBe(503);

  expect(await used(pia)).toBe(0);
});

test('adds up restarts, other gateways and uploads made while it was off', async () => {
  await success(sendBytes(pia, 100_000));
  await market.restart({ quotaBytes: Infinity });
  await success(sendBytes(pia, 2 * MIB));
  await market.restart({ quotaBytes: 3 * MIB }, () => rmSync(join(market.dataDir, 'gateway.id')));
  await success(sendBytes(pia, 1));
  await market.restart();

  expect(await used(pia)).toBe(100_000 + 2 * MIB + MIN_CHARGE_BYTES);
});

test('counts a tally that version 0.1 stored', async () => {
  const name = `usage/${shortId('account', pia.account)}/${randomUUID()}`;
  const value = Buffer.from('{"v":1,"bytes":900000,"largestBytes":900000}');
  const path = join(market.dataDir, 'store/records', `${name}.record`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, encodeRecord(name, { stamp: 1, value }));

  await success(sendBytes(pia, 100_000));

  expect(await used(pia)).toBe(1_000_000);
});

test('writes no key twice, keeps few entries, and loses no count to damage', async () => {
  const spies = (['write', 'writeFrom'] as const).map((call) =>
    jest.spyOn(FolderBackend.prototype, call),
  );
  const file = randomBytes(10_000);
  for (let i = 0; i < 10; i++) {
    await success(sendBytes(pia, 10_000));
    await market.publish(pia, { file, kind: 'file' });
  }

  const keys = spies.flatMap((spy) => spy.mock.calls.map(([key]) => key));
  expect(keys).toEqual([...new Set(keys)]);
  const entries = stored().filter((path) =>
    path.includes(`usage/${shortId('account', pia.account)}`),
  );
  expect(entries.length).toBeLessThanOrEqual(MAX_ENTRIES);
  for (const path of entries) writeFileSync(path, 'damage');
  expect(await used(pia)).toBe(110_000);
});

test('reads no more records for a late upload than for an early one', async () => {
  async function recordsRead() {
    const read = jest.spyOn(FolderBackend.prototype, 'read');
    await success(sendBytes(pia, 100));
    const count = read.mock.calls.filter(([key]) => key.startsWith('records/')).length;
    read.mockRestore();
    return count;
  }
  await recordsRead();
  const early = await recordsRead();
  for (let i = 0; i < 10; i++) await recordsRead();

  expect(await recordsRead()).toBe(early);
});

test('staged profiles and passwords share one record, which keeps the newest', async () => {
  const before = stored().length;
  const hashes: string[] = [];
  for (let i = 0; i < MAX_STAGED; i++) {
    hashes.push((await success(market.post(pia, '/v1/profiles', { about: `${i}` }))).hash);
  }
  const staged = await success(market.post(pia, '/v1/passwords', { password: 'long enough' }));
  expect(stored()).toHaveLength(before + 1);
  const setProfile = (hash: string) =>
    market.submit(market.sign(pia, intent('profile.set', { hash })));

  expectRefusal(await setProfile(hashes[0]!), 'upload_required', /profile/);
  expect((await setProfile(hashes[1]!)).body.profile).toEqual({ about: '1' });
  await success(market.submit(market.sign(pia, intent('password.set', staged))));
});
