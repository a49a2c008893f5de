import { success } from '../support/http';
import { until } from '../support/wait';
import { useGateway } from './fixture';

// What a gateway did while its clock was a year ahead must not outlast that.

const market = useGateway({ rateLimit: true });

async function aYearAhead<T>(work: () => Promise<T>): Promise<T> {
  const now = Date.now.bind(Date);
  const clock = jest.spyOn(Date, 'now').mockImplementation(() => now() + 365 * 86_400_000);
  return work().finally(() => clock.mockRestore());
}

async function saleForAMonth() {
  const json = { terms: { editorial: { durationDays: 30 } } };
  await success(market.call('PATCH', '/v1/settings', { ...market.admin, json }));
  const [pia, cal] = [await market.register('photographer'), await market.customerWith(100)];
  const asset = await market.publish(pia, { editorial: 100 });
  return { pia, cal, asset, receipt: await success(market.order(cal, asset)) };
}

test('an account can still write', async () => {
  const cal = await market.register('customer');
  const addKey = () => market.post(cal, '/v1/keys', { label: 'desk', scopes: ['read'] });
  await success(aYearAhead(addKey));
  expect((await addKey()).status).toBe(201);
});

test('a licence that only looked expired is counted again', async () => {
  const { cal, asset } = await saleForAMonth();
  const count = async () =>
    (await market.read(cal, `/v1/assets/${asset.id}/offers`)).earlierLicences;
  expect([await aYearAhead(count), await count()]).toEqual([0, 1]);
});

test('a licence that only looked expired to a kill is refunded', async () => {
  const { pia, cal, asset, receipt } = await saleForAMonth();
  await aYearAhead(async () => {
    await success(market.post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
    expect(await market.balance(cal)).toBe(0);
  });
  await until('it is refunded', async () => (await market.balance(cal)) === 100);
  expect(await market.read(cal, `/v1/licences/${receipt.id}`)).toMatchObject({
    status: 'refunded',
  });
});
