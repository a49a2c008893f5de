import { Client, createToken } from '../../client-cli/library';
import { useDesk } from '../support/cli-desk';

const desk = useDesk();
type Person = ReturnType<typeof desk.person>;

async function refusal(who: Person, args: string[], stdin?: string) {
  const { status, stderr } = await who.run([...args, '--json'], { stdin });
  return [status, JSON.parse(stderr).code];
}

async function sale(...flags: string[]) {
  const [pia, cal] = await Promise.all([
    desk.account('photographer'),
    desk.account('customer', 500),
  ]);
  const offer = ['--topic', 'sport', '--editorial', '100'];
  const { id } = await pia.json(['publish', await desk.picture(), ...offer]);
  const receipt = await cal.json(['buy', id, '--licence', 'editorial', '--yes', ...flags]);
  return { pia, cal, id, receipt };
}

test('a statement adds up to the wallet, and its CSV is what the gateway sent', async () => {
  const { cal } = await sale('--reference', '=Zürich\u202e, "1"');

  const rows = await cal.lines(['statement']);
  expect(rows).toMatchObject([
    { type: 'mint', net: 500 },
    { type: 'purchase', net: -100 },
  ]);
  expect(await cal.balance()).toBe(400);
  expect((await cal.run(['statement'])).stdout).toContain('Net of 2 rows: +400');
  expect(await cal.lines(['statement', '--from', rows[1].at])).toEqual([rows[1]]);
  expect(await cal.lines(['statement', '--to', rows[1].at])).toEqual([rows[0]]);

  const { url, adminToken } = desk.serve();
  const reply = await fetch(`${url}/v1/statement?format=csv&account=${cal.name}`, {
    headers: { authorization: `Bearer ${adminToken}` },
  });
  const sent = Buffer.from(await reply.arrayBuffer()).toString();
  expect(sent).toContain('Zürich');
  expect((await cal.run(['statement', '--csv'])).stdout).toBe(sent);
  expect(await refusal(cal, ['statement', '--csv'])).toEqual([2, 'usage']);
});

test('payouts are held, then cancelled, rejected or paid', async () => {
  const [cal, admin] = [await desk.account('customer', 100), desk.admin()];
  const ids: string[] = [];
  for (const amount of ['10', '10', '30']) ids.push((await cal.json(['payout', amount])).id);
  expect((await cal.run(['wallet'])).stdout).toMatch(/has 50 coins.\nOn hold.* 50 coins/);
  expect(await refusal(cal, ['payout', '51'])).toEqual([1, 'insufficient_coins']);
  expect(await refusal(cal, ['admin', 'pay', ids[2]])).toEqual([1, expect.any(String)]);

  await cal.json(['payouts', 'cancel', ids[0]]);
  await admin.json(['admin', 'reject', ids[1], '--reason', 'No bank details']);
  const waiting = await admin.lines(['admin', 'payouts', '--status', 'pending']);
  expect(waiting).toMatchObject([{ id: ids[2], account: cal.name }]);
  await admin.json(['admin', 'pay', ids[2], '--reference', 'SEPA-9']);

  const payouts = await cal.lines(['payouts']);
  expect(ids.map((id) => payouts.find((payout) => payout.id === id))).toMatchObject([
    { status: 'cancelled' },
    { status: 'rejected', reference: 'No bank details' },
    { status: 'paid', reference: 'SEPA-9' },
  ]);
  expect(await cal.json(['wallet'])).toMatchObject({ balance: 70, onHold: 0 });
  expect(await refusal(cal, ['payouts', 'cancel', ids[2]])).toEqual([1, 'payout_settled']);
});

test('a seller who was paid out before a kill is shown what she owes', async () => {
  const { pia, id } = await sale();
  await desk.admin().json(['admin', 'pay', (await pia.json(['payout', '100'])).id]);

  await pia.json(['kill', id, '--reason', 'Staged', '--yes']);

  expect((await pia.run(['wallet'])).stdout).toContain('Owed in refunds: 100 coins');
});

test('a reversed mint is taken back, listed as such, and frees its reference', async () => {
  const [cal, admin] = [await desk.account('customer', 700), desk.admin()];
  const byReference = ['admin', 'mints', '--reference', cal.name];
  const { id } = await admin.json(byReference);

  await admin.json(['admin', 'reverse', id, '--reason', 'A zero too many']);

  expect((await admin.json(byReference)).reversal).toMatchObject({ reason: 'A zero too many' });
  await admin.json(['admin', 'mint', cal.name, '70', '--reference', cal.name]);
  expect(await cal.balance()).toBe(70);
});

test.each([
  [['mint', 'cal', '5']],
  [['mint', 'cal', '5', '--reference', 'X', '--dry-run']],
  [['mint', 'cal', '5', '--from', 'bank.csv']],
  [['reverse', '7', '--reason', 'x']],
  [['terms', '--days', '30']],
  [['terms', 'editorial', '--days', '0']],
  [['reset', 'cal']],
])('admin %j is wrong usage', async (args) => {
  expect(await refusal(desk.admin(), ['admin', ...args])).toEqual([2, 'usage']);
});

test('a receipt keeps the terms under which it was sold', async () => {
  const terms = (...flags: string[]) =>
    desk.admin().json(['admin', 'terms', 'editorial', ...flags]);
  expect((await terms('--territory', 'Norway', '--days', '30')).termsVersion).toBe(2);
  const { cal, receipt } = await sale();

  expect((await terms('--days', 'unlimited')).terms.editorial).toMatchObject({
    territory: 'Norway',
    durationDays: null,
  });

  const { stdout } = await cal.run(['receipt', receipt.id]);
  expect(stdout).toMatch(/version 2 of the terms.*Norway\nDuration +30 days.*Expires/s);
});

test('a suspended account cannot act until it is let back', async () => {
  const [cal, admin] = [await desk.account('customer', 10), desk.admin()];
  expect((await admin.json(['admin', 'suspend', cal.name])).status).toBe('suspended');
  expect(await refusal(cal, ['payout', '5'])).toEqual([1, 'account_suspended']);
  await admin.json(['admin', 'unsuspend', cal.name]);
  expect((await cal.json(['payout', '5'])).status).toBe('pending');
});

test('a new password ends the old one', async () => {
  const [cal, laptop] = [await desk.account('customer'), desk.person('laptop')];
  const [change, login] = [['password'], ['login', cal.name]].map((args) => [
    ...args,
    '--password-stdin',
  ]);
  expect(await refusal(cal, change, 'short')).toEqual([2, 'usage']);

  await cal.json(change, { stdin: 'first password\n' });
  await cal.json(change, { stdin: 'second password\n' });

  expect(await refusal(laptop, login, 'first password')).toEqual([1, 'wrong_password']);
  await laptop.json(login, { stdin: 'second password' });
});

test('a repeated change of password gets its first answer, and the password works', async () => {
  const clientOf = () => new Client({ gateways: [desk.serve().url], token: createToken('eve') });
  const eve = clientOf();
  await eve.register({ role: 'customer' });

  const first = await eve.setPassword('correct horse', { requestId: 'once' });

  expect(await eve.setPassword('correct horse', { requestId: 'once' })).toEqual(first);
  expect((await clientOf().login({ password: 'correct horse' })).name).toBe('eve');
});

test('after a reset only the printed token works, and its owner can save it', async () => {
  const cal = await desk.account('customer', 40);
  const save = ['login', cal.name, '--token-stdin'];

  const { stdout: token } = await desk.admin().run(['admin', 'reset', cal.name, '--yes']);

  expect(await refusal(cal, ['wallet'])).toEqual([1, 'key_revoked']);
  expect(await refusal(cal, ['login', 'other', '--token-stdin'], token)).toEqual([2, 'usage']);
  expect((await cal.json(save, { stdin: token })).profile).toBe(cal.name);
  expect(await cal.balance()).toBe(40);
});

test('a saved token never takes the place of a key that still works', async () => {
  const cal = await desk.account('customer');
  const { token } = await cal.json(['keys', 'create', 'reader', '--scope', 'read']);
  const save = ['login', cal.name, '--token-stdin'];

  expect(await refusal(cal, save, token)).toEqual([2, 'usage']);
  await cal.json([...save, '--profile', 'reader'], { stdin: token });

  expect((await cal.json(['whoami'])).key.scopes).toEqual(['all']);
  expect((await cal.json(['whoami', '--profile', 'reader'])).key.scopes).toEqual(['read']);
});
