import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { success } from '../support/http';
import { expectRefusal, useGateway } from './fixture';

const market = useGateway();

test.each(['/v1/accounts', '/v1/status'])('%s needs an admin, and the scope', async (path) => {
  const customer = await market.register('customer');
  const narrow = { label: 'narrow', scopes: ['read'] };
  const reader = await success(market.post(market.admin, '/v1/keys', narrow));

  expectRefusal(await market.get(customer, path), 'role_forbidden', /admin/);
  expectRefusal(await market.get(reader, path), 'scope_missing', /admin/);
});

test('accounts are found by a prefix however it is typed, and paged by any name', async () => {
  for (const name of ['zoë', 'zoë.b', 'zoe', 'οδυσσέα']) {
    await market.register('customer', name);
  }
  const find = async (query: Record<string, string>): Promise<string[]> => {
    const page = await market.read(market.admin, `/v1/accounts?${new URLSearchParams(query)}`);
    return page.items.map(({ name }: { name: string }) => name);
  };

  expect(await find({ prefix: ' ZOË'.normalize('NFD') })).toEqual(['zoë', 'zoë.b']);
  expect(await find({ prefix: 'zo', after: 'zoë' })).toEqual(['zoë.b']);
  expect(await find({ prefix: 'οδυσ' })).toEqual(['οδυσσέα']);
  expect(await find({ prefix: '<b>|' })).toEqual([]);
  const tooLong = await market.get(market.admin, `/v1/accounts?prefix=${'a'.repeat(41)}`);
  expectRefusal(tooLong, 'invalid_input', /prefix/);
});

test('the status counts what the market has done, and who is reading live', async () => {
  await market.customerWith(5);
  await market.publish(await market.register('photographer'));
  const hangUp = new AbortController();
  const headers = { Authorization: `Bearer ${market.admin.token}`, Accept: 'text/event-stream' };
  await fetch(`${market.url}/v1/feed`, { headers, signal: hangUp.signal });

  const status = await market.read(market.admin, '/v1/status');
  hangUp.abort();

  expect(status).toMatchObject({
    ledger: 'embedded',
    network: market.network,
    channels: Array(4).fill({ status: 'up' }),
    feedHead: 1,
    mints: 1,
    uncreditedMints: 0,
    unrefundedKills: 0,
    liveReaders: 1,
  });
});

test('the status is given while a store is down', async () => {
  const broken = join(market.dataDir, 'broken');
  writeFileSync(broken, 'not a folder');
  await market.restart({ backupStore: broken });

  const { stores } = await market.read(market.admin, '/v1/status');
  expect(stores).toContainEqual({ role: 'backup', status: 'down' });
});
