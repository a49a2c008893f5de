import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { MarketReader } from '../../network/market';
import { success } from '../support/http';
import { expectRefusal, filesIn, useGateway } from './fixture';

// What the market says of refunds, payouts, offers and files is what is so now.

const market = useGateway();
const admin = () => market.admin;

afterEach(() => jest.restoreAllMocks());

async function sale(form = {}) {
  const pia = await market.register('photographer');
  const cal = await market.customerWith(200);
  const asset = await market.publish(pia, { editorial: 100, commercial: 100, ...form });
  return { pia, cal, asset, receipt: await success(market.order(cal, asset)) };
}

const settle = (id: string) => market.post(admin(), `/v1/payouts/${id}/settle`, { status: 'paid' });
const setFee = (feeBasisPoints: number) =>
  success(market.call('PATCH', '/v1/settings', { ...admin(), json: { feeBasisPoints } }));

test('a buyer whose seller was paid out is shown what is owed, until the fees pay it', async () => {
  const { pia, cal, asset, receipt } = await sale();
  await success(
    settle((await success(market.post(pia, '/v1/payouts', { amount: 100 }, 'all'))).id),
  );
  await success(market.post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
  const seen = async () => [
    await market.read(cal, `/v1/licences/${receipt.id}`),
    (await market.read(cal, '/v1/notices')).items[0],
    await market.read(cal, '/v1/wallet'),
  ];
  const owing = { refund: { paid: 0, owed: 100 } };
  expect(await seen()).toMatchObject([{ status: 'killed', ...owing }, owing, { owed: 100 }]);
  expect((await market.read(admin(), '/v1/debts')).items).toMatchObject([
    { receipt: receipt.id, debtor: pia.account, creditor: cal.account, amount: 100 },
  ]);

  const pay = () => market.post(admin(), `/v1/debts/${receipt.id}/pay`, undefined);
  expectRefusal(await pay(), 'insufficient_coins', /fees come to 0 coins/);
  await setFee(10_000);
  await sale();
  await setFee(0);
  await success(pay());
  const paid = { refund: { paid: 100, owed: 0 } };
  expect(await seen()).toMatchObject([
    { status: 'refunded', ...paid },
    paid,
    { balance: 200, owed: 0 },
  ]);
});

test('only an admin pays out fees, and a repeat says how the payout stands now', async () => {
  await setFee(1000);
  const { pia } = await sale();
  await setFee(0);
  const fees = { amount: 10, account: 'platform' };
  expectRefusal(await market.post(pia, '/v1/payouts', fees, 'a'), 'role_forbidden', /admin/);
  const hers = { ...fees, account: pia.account };
  expectRefusal(await market.post(admin(), '/v1/payouts', hers, 'b'), 'invalid_input', /own coins/);

  for (const [asker, body] of [
    [admin(), fees],
    [pia, hers],
  ] as const) {
    const ask = () => success(market.post(asker, '/v1/payouts', body, 'once'));
    const first = await ask();
    expect(first).toMatchObject({ ...body, status: 'pending' });
    await success(settle(first.id));
    expect(await ask()).toMatchObject({ id: first.id, status: 'paid' });
  }
});

test("a suspended photographer's asset has no offers, and says why", async () => {
  const { pia, cal, asset } = await sale();
  const json = { status: 'suspended' };
  await success(market.call('PATCH', `/v1/accounts/${pia.account}`, { ...admin(), json }));
  expect(await market.read(cal, `/v1/assets/${asset.id}/offers`)).toMatchObject({
    offers: [],
    paused: { code: 'seller_suspended' },
  });
  const order = await market.order(cal, asset, { licence: 'commercial' });
  expectRefusal(order, 'seller_suspended', /not on sale for now/);
  expect((await market.get(cal, `/v1/assets/${asset.id}/original`)).status).toBe(200);
});

async function checkStore() {
  for (let after, more = true; more;) {
    ({ cursor: after, more } = await success(market.post(admin(), '/v1/store/check', { after })));
  }
}

describe.each([
  ['gone', (path: string) => rmSync(path)],
  ['damaged', (path: string) => writeFileSync(path, readFileSync(path).reverse())],
])('an original that is %s', (how, harm) => {
  test.each(['download', 'check'])('is not sold once a %s has found that out', async (finder) => {
    const file = Buffer.from(`${how}, and found by a ${finder}`);
    const { pia, cal, asset } = await sale({ file, kind: 'file' });
    const path = filesIn(market.dataDir).find((name) => name.endsWith(asset.sha256))!;
    harm(path);
    const download = () => market.get(cal, `/v1/assets/${asset.id}/original`);
    // Damage cuts the first download short.
    if (finder === 'download') await download().catch(() => undefined);
    else await checkStore();

    const order = () => market.order(cal, asset, { licence: 'commercial' });
    expectRefusal(await order(), 'original_lost', /lost the original/);
    expectRefusal(await download(), 'original_lost', /Licences stand/);
    const json = { caption: 'Still lost' };
    await success(market.call('PATCH', `/v1/assets/${asset.id}`, { token: pia.token, json }));
    await market.restart();
    expect(await market.read(cal, `/v1/assets/${asset.id}/offers`)).toMatchObject({
      offers: [],
      paused: { code: 'original_lost' },
    });
    expect(await market.balance(cal)).toBe(100);

    if (finder === 'download') await market.publish(pia, { file, kind: 'file' });
    else writeFileSync(path, file);
    expect((await download()).bytes).toEqual(file);
    expect((await order()).status).toBe(201);
  });
});

test('a view of the offers reads the same, however many licences stand', async () => {
  const { cal, asset } = await sale();
  const view = async () =>
    (await market.read(cal, `/v1/assets/${asset.id}/offers`)).earlierLicences;
  const sell = async () => success(market.order(await market.customerWith(100), asset));
  const queries = jest.spyOn(MarketReader.prototype, 'query');
  const reads = jest.spyOn(MarketReader.prototype, 'read');
  async function costAfterASale(expected: number) {
    await sell();
    jest.clearAllMocks();
    expect(await view()).toBe(expected);
    const keys = reads.mock.calls.flatMap(([refs]) => refs.map(({ table }) => table.name));
    const scans = queries.mock.calls.filter(([, name]) => /Holders|LicenceCount/.test(name));
    return { holdings: keys.filter((table) => table === 'holding').length, scans };
  }
  expect(await view()).toBe(1);
  expect(await costAfterASale(2)).toEqual({ holdings: 3, scans: [] });
  for (let count = 0; count < 20; count++) await sell();
  expect(await view()).toBe(22);
  expect(await costAfterASale(23)).toEqual({ holdings: 3, scans: [] });
});

test('a licence that expires leaves the count', async () => {
  const terms = (durationDays: number | null) =>
    market.call('PATCH', '/v1/settings', {
      ...admin(),
      json: { terms: { editorial: { durationDays } } },
    });
  await success(terms(1));
  const { cal, asset } = await sale();
  await success(terms(null));
  await success(market.order(cal, asset, { licence: 'commercial' }));
  const view = async () =>
    (await market.read(cal, `/v1/assets/${asset.id}/offers`)).earlierLicences;
  expect(await view()).toBe(2);
  const now = Date.now.bind(Date);
  jest.spyOn(Date, 'now').mockImplementation(() => now() + 2 * 86_400_000);
  expect(await view()).toBe(1);
});

test('repricing leaves the versions that a correction needs, and its feed entry finds its readers', async () => {
  const { pia, cal, asset } = await sale({ caption: 'A grey heron' });
  const change = (json: object) =>
    success(market.call('PATCH', `/v1/assets/${asset.id}`, { token: pia.token, json }));
  for (let editorial = 101; editorial <= 210; editorial++) await change({ prices: { editorial } });
  const { cursor } = await market.read(cal, '/v1/feed?after=latest');
  expect(await change({ caption: 'A crane' })).toMatchObject({ version: 112 });
  for (const filter of ['heron', 'editorial = 150']) {
    const { items } = await market.read(
      cal,
      `/v1/feed?after=${cursor}&filter=${encodeURIComponent(filter)}`,
    );
    expect(items).toMatchObject([{ type: 'corrected', asset: { id: asset.id } }]);
  }
});
