import { rmSync } from 'node:fs';
import type { Asset } from '../../protocol/asset';
import { formOf, type Json, success, type User } from '../support/http';
import { sidecar } from '../support/photo-files';
import { until } from '../support/wait';
import { expectRefusal, filesIn, useGateway } from './fixture';

const market = useGateway();
let pia: User;
let cal: User;
beforeEach(async () => {
  [pia, cal] = [await market.register('photographer'), await market.customerWith(500)];
});

const patch = ({ token }: { token: string }, path: string, json: object) =>
  market.call('PATCH', path, { token, json });
const found = async (user: { token: string }, path: string, field: string) =>
  (await market.read(user, path)).items.map((item: Json) => item[field]);
const kill = ({ id }: Asset) =>
  success(market.post(pia, `/v1/assets/${id}/kill`, { reason: 'Staged' }));

test('a licence is found by part of its reference, or of the present caption', async () => {
  const [goal, storm] = [
    await market.publish(pia, { caption: 'A goal' }),
    await market.publish(pia),
  ];
  await success(market.order(cal, goal));
  await success(market.order(cal, storm, { reference: 'PO-2027/114' }));
  await success(patch(pia, `/v1/assets/${goal.id}`, { caption: 'A goal in Zürich' }));
  expect(await found(cal, '/v1/licences?q=ZURI goal', 'asset')).toEqual([goal.id]);
  expect(await found(cal, '/v1/licences?q=27/114', 'asset')).toEqual([storm.id]);
  expect(await found(cal, '/v1/licences?q="goal in"', 'asset')).toEqual([goal.id]);
  expect(await found(cal, '/v1/licences?q=goal 114', 'asset')).toEqual([]);
  expect(await found(cal, '/v1/licences?q=goalin', 'asset')).toEqual([]);
});

test('mints are found by part of a reference, reversed ones too', async () => {
  const first = await market.mint(cal, 5, 'SEPA 8841 77');
  await success(
    market.post(market.admin, `/v1/mints/${first.id}/reverse`, { reason: 'Wrong sum' }),
  );
  const second = await market.mint(cal, 6, 'SEPA 8841 77');
  expect(await found(market.admin, '/v1/mints?q=884177', 'id')).toEqual([first.id, second.id]);
});

test('payouts are found by account or reference', async () => {
  const ask = (key: string) => success(market.post(cal, '/v1/payouts', { amount: 5 }, key));
  const [first, second] = [await ask('a'), await ask('b')];
  const paid = { status: 'paid', reference: 'Wire-0042' };
  await success(market.post(market.admin, `/v1/payouts/${second.id}/settle`, paid));
  expect(await found(market.admin, '/v1/payouts?q=wire-00', 'id')).toEqual([second.id]);
  expect(await found(market.admin, `/v1/payouts?q=${cal.account}`, 'id')).toEqual([
    first.id,
    second.id,
  ]);
});

test('what a kill would refund is told to its photographer and admins, and is what it then refunds', async () => {
  const asset = await market.publish(pia, { commercial: 120 });
  const max = await market.customerWith(50);
  await success(market.order(cal, asset));
  await success(market.order(cal, asset, { licence: 'commercial' }));
  await success(market.order(max, asset));
  const path = `/v1/assets/${asset.id}/refundable`;
  expect(await market.read(pia, path)).toEqual({ licences: 3, coins: 220 });
  expect(await market.read(market.admin, path)).toEqual({ licences: 3, coins: 220 });
  expectRefusal(await market.get(cal, path), 'not_owner', /Only photographer-/);

  await kill(asset);
  expect([await market.balance(cal), await market.balance(max)]).toEqual([500, 50]);
  expect(await market.read(pia, path)).toEqual({ licences: 0, coins: 0 });
  const mine = `/v1/assets?photographer=${pia.account}`;
  expect(await found(pia, mine, 'id')).toEqual([]);
  expect(await found(pia, `${mine}&killed=include`, 'status')).toEqual(['killed']);
});

const replace = ({ id }: Asset) =>
  success(
    market.call('PATCH', `/v1/assets/${id}`, {
      token: pia.token,
      body: formOf({ file: Buffer.from(id) }),
    }),
  );

test.each([
  ['killed', kill],
  ['given a new file', replace],
])('the status lists a lost original until its picture is %s', async (_, mend) => {
  const asset = await market.publish(pia);
  const lost = async () => (await market.read(market.admin, '/v1/status')).lostOriginals;
  expect(await lost()).toEqual([]);
  rmSync(filesIn(market.dataDir).find((path) => path.endsWith(asset.sha256))!);
  await market.get(pia, `/v1/assets/${asset.id}/original`);
  await until('it is listed', async () => (await lost()).includes(asset.id));
  await mend(asset);
  expect(await lost()).toEqual([]);
});

test('a sidecar is read and not stored, and one that is not XMP is refused', async () => {
  const send = (file: Buffer) =>
    market.call('POST', '/v1/sidecars', { token: pia.token, body: formOf({ file }) });
  const before = filesIn(market.dataDir).filter((path) => path.includes('store'));
  const { text } = await success(send(sidecar({ caption: 'A heron', instructions: 'UK out' })));
  expect(text).toMatchObject({ caption: 'A heron', instructions: 'UK out' });
  expectRefusal(await send(Buffer.from('<x:xmpmeta')), 'invalid_input', /cannot be read as XMP/);
  expect(filesIn(market.dataDir).filter((path) => path.includes('store'))).toEqual(before);
});

test('a subscription, the fee and the terms are not changed from a state that has passed', async () => {
  const { updatedAt } = await success(market.post(cal, '/v1/subscriptions', { name: 'desk' }));
  await until('the next change has a time of its own', () => Date.now() > Date.parse(updatedAt));
  const { feeBasisPoints: fee, termsVersion } = await market.read(cal, '/v1/settings');
  const territory = (name: string) => ({ terms: { editorial: { territory: name } } });
  for (const [user, path, basedOn, first, second] of [
    [cal, '/v1/subscriptions/desk', updatedAt, { q: 'goal' }, { q: 'foul' }],
    [market.admin, '/v1/settings', fee, { feeBasisPoints: 500 }, { feeBasisPoints: 700 }],
    [market.admin, '/v1/settings', termsVersion, territory('Europe'), territory('Asia')],
  ] as const) {
    await success(patch(user, path, { ...first, basedOn }));
    expectRefusal(
      await patch(user, path, { ...second, basedOn }),
      'version_changed',
      /since you read it/,
    );
    expect(await market.read(user, path)).toMatchObject(first);
  }
});
