import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, createToken } from '../../client';
import { createRecord } from '../../client/records';
import { labelledHash } from '../../protocol/hashing';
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

test('a repeated change of password gets its first answer, and the password works', async () => {
  const clientOf = () => new Client({ gateways: [desk.serve().url], token: createToken('eve') });
  const eve = clientOf();
  await eve.register({ role: 'customer' });

  const first = await eve.setPassword('correct horse', { requestId: 'once' });

  expect(await eve.setPassword('correct horse', { requestId: 'once' })).toEqual(first);
  expect((await clientOf().login({ password: 'correct horse' })).name).toBe('eve');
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

test('a refund that is owed is never called refunded, and an admin pays it from the fees', async () => {
  const admin = desk.admin();
  const { pia, cal, id, receipt } = await sale();
  await admin.json(['admin', 'pay', (await pia.json(['payout', '100'])).id]);
  await pia.json(['kill', id, '--reason', 'Staged']);
  const shown = async (...args: string[]) => (await cal.run(args)).stdout;
  const views = () =>
    Promise.all([
      shown('licences'),
      shown('receipt', receipt.id),
      shown('notices'),
      shown('verify', receipt.id),
    ]);
  for (const view of await views()) {
    expect(view).toMatch(/0 (coins )?paid back.* 100 (still )?owed/);
    expect(view).not.toContain('refunded');
  }
  expect(await shown('wallet')).toContain('Still owed to you for killed licences: 100 coins');
  expect((await admin.run(['admin', 'debts'])).stdout).toMatch(
    new RegExp(`${pia.name} +${cal.name} +100`),
  );

  await admin.json(['admin', 'fee', '100%']);
  await sale();
  await sale();
  await admin.json(['admin', 'fee', '0']);
  const paid = await admin.run(['admin', 'debts', 'pay', receipt.id]);
  expect(paid.stdout).toContain(`${pia.name} now owes that to platform`);
  for (const view of await views()) expect(view).toContain('refunded');
  expect(await admin.json(['admin', 'payout', '100'])).toMatchObject({
    account: 'platform',
    status: 'pending',
  });
});

test('a payout that got no answer, and has been paid since, is reported as paid', async () => {
  const cal = await desk.account('customer', 100);
  const home = cal.options().home!;
  const profile = JSON.parse(readFileSync(join(home, 'profiles', `${cal.name}.json`), 'utf8'));
  // What a run leaves behind when it is interrupted after sending.
  const name = labelledHash('pending', [
    [profile.network, cal.name],
    ['payout', 100],
  ]);
  await createRecord(join(home, 'pending', `${name}.json`), { id: 'cut-off', kept: null });
  const client = new Client(profile);
  const { id } = await client.payouts.request(100, { requestId: 'cut-off' });
  await desk.admin().json(['admin', 'pay', id]);

  expect((await cal.run(['payout', '100'])).stdout).toContain(
    `${id}, of 100 coins to ${cal.name}, is paid`,
  );
});

test('the list of licences shows an embargo that came after the sale', async () => {
  const { pia, cal, id } = await sale();
  await pia.json(['correct', id, '--embargo', '2099-01-31T18:00Z']);
  expect((await cal.run(['licences'])).stdout).toContain('EMBARGOED until 2099-01-31');
});
