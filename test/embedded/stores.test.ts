import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '../../client';
import { blobKey } from '../../store/names';
import { SetupError } from '../../protocol/setup-error';
import { success } from '../support/http';
import { openStore } from '../support/stores';
import { until } from '../support/wait';
import { expectRefusal, useGateway } from '../http/fixture';

describe("a store with none of the market's originals", () => {
  const market = useGateway();
  const at = (name: string) => join(market.dataDir, name);
  const health = async () => (await success(market.call('GET', '/health'))).status;
  beforeAll(async () => market.publish(await market.register('photographer')));

  test('is refused by name', async () => {
    await (await openStore(at('stray'))).close();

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
    mkdirSync(at('empty'));

    await market.restart({ store: at('empty'), backupStore: at('broken') });

    expect(await health()).toBe('degraded');
  });

  test('is filled if its twin has them', async () => {
    mkdirSync(at('replacement'));
    await market.restart({ store: at('replacement'), backupStore: at('store') });
    await until('it is filled', async () => (await health()) === 'ok');
    await market.restart({ store: at('replacement') });

    expect(await health()).toBe('ok');
  });
});

describe('a mistyped store', () => {
  const market = useGateway();
  const at = (name: string) => join(market.dataDir, name);
  const expectRefused = (store: string) =>
    expect(market.restart({ store })).rejects.toThrow(`and it is not in ${store}.`);

  test('is not created, even before anybody has registered', async () => {
    await expectRefused(at('stor'));

    expect(existsSync(at('stor'))).toBe(false);
    await market.restart();
  });

  test('is not created, nor used if it is empty, by a gateway that is new to the market', async () => {
    await market.register('photographer');
    rmSync(at('market.id'));
    mkdirSync(at('other'));

    await expectRefused(at('stor'));
    await expectRefused(at('other'));

    expect([existsSync(at('stor')), readdirSync(at('other'))]).toEqual([false, []]);
  });

  test.each(['store', 'backupStore'])(
    'as one of two, in %s, is down and not created',
    async (option) => {
      await market.restart({ store: at('store'), backupStore: at('store'), [option]: at('typo') });

      expect((await success(market.call('GET', '/health'))).status).toBe('degraded');
      expect(existsSync(at('typo'))).toBe(false);
    },
  );
});

describe('a market whose first originals went to a stray store', () => {
  const market = useGateway();
  const at = (name: string) => join(market.dataDir, name);

  test('takes back the store where it began, and gets the originals from the other', async () => {
    const json = { name: 'ada', password: 'correct horse' };
    await success(market.call('POST', '/v1/accounts', { json: { ...json, role: 'customer' } }));
    await (await openStore(at('stray'))).close();
    await market.restart({ store: at('stray') });
    const pia = await market.register('photographer');
    const { id } = await market.publish(pia);

    await market.restart();
    await success(market.call('POST', '/v1/sessions', { json }));

    await market.restart({ backupStore: at('stray') });
    for await (const page of new Client({
      gateways: [market.url],
      token: market.admin.token,
    }).checkStore()) {
      expect(page.items.every(({ repaired }) => repaired)).toBe(true);
    }
    await market.restart();
    expect((await market.get(pia, `/v1/assets/${id}/original`)).status).toBe(200);
  });
});

describe('a check', () => {
  const market = useGateway();

  test('counts the lost original of a twice-corrected picture once', async () => {
    const pia = await market.register('photographer');
    const { id, sha256 } = await market.publish(pia);
    for (const caption of ['One', 'Two']) {
      await success(
        market.call('PATCH', `/v1/assets/${id}`, { token: pia.token, json: { caption } }),
      );
    }
    rmSync(join(market.dataDir, 'store', blobKey(sha256)));

    const page = await success(market.post(market.admin, '/v1/store/check', { after: 'feed/0' }));

    expect(page.items).toMatchObject([{ name: sha256, asset: id, fault: 'missing' }]);
    expect(page.checked.originals).toBe(1);
  });
});

describe('a record that only the store which is down has', () => {
  const market = useGateway();
  const at = (name: string) => join(market.dataDir, name);

  test('makes a login unavailable, and not its password wrong', async () => {
    mkdirSync(at('backup'));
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
