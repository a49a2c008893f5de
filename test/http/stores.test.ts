import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '../../protocol/setup-error';
import { success } from '../support/http';
import { expectRefusal, until, useGateway } from './fixture';

describe("a store with none of the market's originals", () => {
  const market = useGateway();
  const at = (name: string) => join(market.dataDir, name);
  const health = async () => (await success(market.call('GET', '/health'))).status;
  beforeAll(async () => market.publish(await market.register('photographer')));

  test('is refused by name', async () => {
    const starting = market.restart({ store: at('stray') });

    await expect(starting).rejects.toThrow(SetupError);
    await expect(starting).rejects.toThrow(`originals is in ${at('stray')}.`);
  });

  test('is used once the loss has been accepted, at later starts too', async () => {
    await market.restart({ store: at('fresh'), acceptLostOriginals: true });
    await market.restart({ store: at('fresh') });

    expect(await health()).toBe('ok');
  });

  test('is used while its twin, which may have them, is down', async () => {
    writeFileSync(at('broken'), 'not a folder');

    await market.restart({ store: at('empty'), backupStore: at('broken') });

    expect(await health()).toBe('degraded');
  });

  test('is filled if its twin has them', async () => {
    await market.restart({ store: at('replacement'), backupStore: at('store') });
    await until('it is filled', async () => (await health()) === 'ok');
    await market.restart({ store: at('replacement') });

    expect(await health()).toBe('ok');
  });
});

describe('a record that only the store which is down has', () => {
  const market = useGateway();
  const at = (name: string) => join(market.dataDir, name);

  test('makes a login unavailable, and not its password wrong', async () => {
    await market.restart({ backupStore: at('backup') });
    const json = { name: 'ada', password: 'correct horse' };
    await success(market.call('POST', '/v1/accounts', { json: { ...json, role: 'customer' } }));
    const logIn = () => market.call('POST', '/v1/sessions', { json });
    rmSync(at('backup/records'), { recursive: true });
    renameSync(at('store'), at('away'));

    expectRefusal(await logIn(), 'unavailable', /object store/);

    renameSync(at('away'), at('store'));
    await until('the login works', async () => (await logIn()).status < 300);
  });
});
