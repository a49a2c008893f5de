import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useDesk } from '../support/cli-desk';

const desk = useDesk();

test('a password from standard input logs in on another computer, and a wrong one does not', async () => {
  const [office, laptop] = [desk.person('office'), desk.person('laptop')];
  const login = ['login', 'ADA', '--password-stdin'];
  await office.json(['register', 'Ada', '--role', 'customer', '--password-stdin'], {
    stdin: 'correct horse\n',
  });

  expect((await laptop.run(login, { stdin: 'wrong horse' })).status).toBe(1);
  expect((await laptop.run(['whoami'])).stderr).toContain('not logged in');
  await laptop.json(login, { stdin: 'correct horse' });

  const [one, other] = [await office.json(['whoami']), await laptop.json(['whoami'])];
  expect([one.account.name, other.account.name]).toEqual(['ada', 'ada']);
  expect(one.key.id).not.toBe(other.key.id);
  expect(readdirSync(join(laptop.options().home, 'pending'))).toEqual([]);
});

test('accounts registered at once in one home each keep their key', async () => {
  const shared = desk.person('shared');
  const names = ['ann', 'bob', 'cyd'];
  const results = await Promise.all(
    names.map((name) => shared.run(['register', name, '--role', 'customer'])),
  );

  for (const { stderr } of results) expect(stderr).toContain('key-only');
  const clash = await shared.run(['register', 'dan', '--role', 'customer', '--profile', 'ann']);
  expect(clash.status).toBe(2);
  expect((await shared.run(['register', 'ann', '--role', 'customer'])).status).toBe(1);
  for (const name of names) {
    expect((await shared.json(['--profile', name, 'wallet'])).account).toBe(name);
  }
  await shared.json(['use', 'bob']);
  expect((await shared.json(['wallet'])).account).toBe('bob');
});

test('a profile remembers its gateway', async () => {
  const cal = await desk.account('customer');
  const { gateways } = await cal.json(['whoami'], { env: { HYPERPUBSUB_GATEWAY: undefined } });
  expect(gateways).toEqual([desk.serve().url]);
});

test('a created key works within its scopes until it is revoked', async () => {
  const cal = await desk.account('customer');
  const { id, token } = await cal.json(['keys', 'create', 'night desk', '--scope', 'read,buy']);
  writeFileSync(desk.path('night.token'), `${token}\n`);
  const asNight = (...args: string[]) =>
    desk.person('night').run([...args, '--token-file', 'night.token']);

  expect((await asNight('whoami')).stdout).toContain('night desk');
  expect((await asNight('keys', 'create', 'more', '--scope', 'read')).status).toBe(1);
  await cal.json(['keys', 'revoke', id]);

  expect((await asNight('whoami')).status).toBe(1);
  const { key: granter } = await cal.json(['whoami']);
  expect((await cal.run(['keys'])).stdout).toMatch(
    new RegExp(`night desk +read, buy +${granter.id} +revoked`),
  );
});

test('a public profile is changed field by field, and erased', async () => {
  const pia = await desk.account('photographer');
  await pia.json(['profile', '--display-name', 'Pia L', '--location', 'Oslo']);
  await pia.json(['profile', '--location', '', '--about', 'Sport']);

  const { profile } = await desk.admin().json(['profile', pia.name]);
  expect(profile).toEqual({ displayName: 'Pia L', about: 'Sport' });
  expect((await pia.json(['profile', '--erase'])).profile).toBeNull();
});

test('only an admin mints, once for each reference, and sets the fee', async () => {
  const [cal, admin] = [await desk.account('customer'), desk.admin()];
  const mint = ['admin', 'mint', cal.name, '70', '--reference', 'BANK-7'];

  expect((await cal.run(mint)).status).toBe(1);
  expect((await admin.run(mint)).stdout).toContain('Minted 70 coins');
  expect((await admin.run(mint)).stdout).toContain('Nothing was added');
  expect(await cal.balance()).toBe(70);
  expect(await admin.lines(['admin', 'mints'])).toMatchObject([{ amount: 70 }]);
  expect((await admin.json(['admin', 'fee', '2.5%'])).feeBasisPoints).toBe(250);
});
