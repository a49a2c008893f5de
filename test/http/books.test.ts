import { Client } from '../../client';
import { intent } from '../../protocol/intents';
import { LIMITS } from '../../protocol/limits';
import { IBANS } from '../support/bank-desk';
import { success, type User } from '../support/http';
import { until } from '../support/wait';
import { expectRefusal, filesHolding, useGateway } from './fixture';

const market = useGateway();
const clientOf = ({ token }: { token: string }) => new Client({ gateways: [market.url], token });
const putBank = ({ token }: { token: string }, json: object) =>
  market.call('PUT', '/v1/bank-details', { token, json });

async function listed<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

test('bank details are checked, need the password, and leave nothing once erased', async () => {
  const [pia, cal] = [await market.register('photographer'), await market.register('customer')];
  const password = 'long enough';
  await clientOf(pia).setPassword(password);
  const details = { holder: 'Pia Erasable', iban: 'iban: nl91 abna 0417 1643 00' };
  expectRefusal(
    await putBank(pia, { ...details, iban: 'NL91ABNA0417164301', password }),
    'invalid_input',
    /IBAN/,
  );
  expectRefusal(await putBank(pia, details), 'password_required', /password/);
  expectRefusal(await putBank(pia, { ...details, password: 'a guess' }), 'wrong_password', /wrong/);
  const { hash } = await success(market.post(pia, '/v1/bank-details', { ...details, password }));
  expectRefusal(
    await market.submit(market.sign(pia, intent('bank.set', { hash }))),
    'password_required',
    /password/,
  );

  await success(market.post(pia, '/v1/bank-details', { ...details, password }));
  await clientOf(pia).payouts.setBankDetails(details, { password });
  expect(await clientOf(market.admin).payouts.bankDetails(pia.account)).toMatchObject({
    details: { iban: IBANS[1] },
    changes: 1,
  });
  await expect(clientOf(cal).payouts.bankDetails(pia.account)).rejects.toMatchObject({
    code: 'role_forbidden',
  });
  expect(
    filesHolding(market.dataDir, IBANS[1]).filter((path) => !path.includes('records')),
  ).toEqual([]);
  expect(await clientOf(pia).payouts.setBankDetails(null)).toMatchObject({
    details: null,
    changes: 2,
  });
  expect(filesHolding(market.dataDir, 'Pia Erasable')).toEqual([]);
});

describe('a month', () => {
  let [pia, cal]: User[] = [];
  let changedAt: string;

  beforeAll(async () => {
    const admin = clientOf(market.admin);
    await admin.admin.setCoin({ currency: 'EUR', value: '0.10' });
    await admin.setFee(1000);
    await admin.payouts.setBankDetails({ holder: 'Market Ltd', iban: IBANS[0] });
    [pia, cal] = [await market.register('photographer'), await market.customerWith(500)];
    const editor = await success(
      market.post(cal, '/v1/keys', { label: '=night', scopes: ['buy'] }),
    );
    const [kept, killed] = [
      await market.publish(pia, { title: 'Goal', editorial: 200 }),
      await market.publish(pia, { editorial: 100 }),
    ];
    for (const asset of [kept, killed]) await success(market.order(editor, asset));
    await clientOf(pia).payouts.request(150);
    changedAt = new Date(Date.now() + 1).toISOString();
    await until(() => new Date().toISOString() > changedAt);
    await admin.admin.setCoin({ currency: 'EUR', value: '0.20' });
    await clientOf(pia).kill(killed.id, 'Staged');
  });

  test('a statement names pictures and editors, and a later worth leaves its past alone', async () => {
    const client = clientOf(cal);
    expect(await listed(client.statement())).toMatchObject([
      { type: 'mint', money: '50.00', currency: 'EUR', title: null },
      { type: 'purchase', money: '-20.00', title: 'Goal', licence: 'editorial', editor: '=night' },
      { type: 'purchase', money: '-10.00' },
      { type: 'refund', money: '20.00', editor: '=night' },
    ]);
    expect((await listed(clientOf(pia).statement()))[0]).toMatchObject({
      title: 'Goal',
      editor: null,
      money: '18.00',
    });
    expect(await client.balances({ from: changedAt })).toEqual({
      opening: { coins: 200, money: [{ amount: '20.00', currency: 'EUR' }] },
      closing: { coins: 300, money: [{ amount: '60.00', currency: 'EUR' }] },
    });
    expect(String(await client.statementCsv())).toContain(
      `"Goal","editorial","'=night",-20.00,"EUR",300\r\n`,
    );
    expect(String(await client.statementCsv({ from: changedAt }))).toMatch(/,20.00,"EUR",300\r\n$/);
    expect(await client.wallet()).toMatchObject({
      paymentCode: expect.stringMatching(/^RF\d\d\w{12}$/),
      payTo: { iban: IBANS[0] },
    });
  });

  test("a run's file stays as it was locked, and old details go when the run ends", async () => {
    const { runs } = clientOf(market.admin).admin;
    expect(await runs.current()).toMatchObject({
      transfers: [],
      leftOut: [{ reason: expect.stringContaining('no bank details') }],
    });
    expect((await clientOf(market.admin).admin.report()).onHold.money).toEqual([
      { amount: '15.00', currency: 'EUR' },
    ]);
    const give = (holder: string, iban: string) =>
      clientOf(pia).payouts.setBankDetails({ holder, iban });
    await give('First <&> holder', IBANS[1]);
    const plan = await runs.current();
    expect(plan).toMatchObject({
      transfers: [{ changedAt: null }],
      totals: [{ amount: '15.00', currency: 'EUR' }],
    });
    const { id } = await runs.open(plan);
    const file = String(await runs.file(id));
    expect(file).toContain('<Nm>First &lt;&amp;&gt; holder</Nm>');
    await give('=Second', IBANS[2]);
    expect(String(await runs.file(id))).toBe(file);

    await runs.settle(id, 'failed');
    await expect(runs.file(id)).rejects.toThrow('not open');
    expect(filesHolding(market.dataDir, 'First <&> holder')).toEqual([]);
    const next = await runs.current();
    expect(next.transfers).toMatchObject([
      { to: { iban: IBANS[2] }, changedAt: expect.any(String) },
    ]);
    const second = await runs.open(next);
    expect(String(await runs.file(second.id, 'csv'))).toContain(
      `"'=Second","${IBANS[2]}",,15.00,"EUR"`,
    );
    await runs.settle(second.id, 'paid');
  });

  test('the report adds up, for the whole and for its parts', async () => {
    const { admin } = clientOf(market.admin);
    const euros = (coins: number, amount: string) => ({
      coins,
      money: [{ amount, currency: 'EUR' }],
    });
    expect(await admin.report()).toMatchObject({
      opening: { coins: 0 },
      moneyIn: euros(500, '50.00'),
      sales: euros(300, '30.00'),
      fees: euros(30, '3.00'),
      refunds: euros(100, '20.00'),
      feesRefunded: euros(10, '2.00'),
      moneyOut: euros(150, '15.00'),
      revalued: euros(0, '35.00'),
      outstanding: euros(350, '70.00'),
    });
    const before = await admin.report({ to: changedAt });
    expect(before).toMatchObject({
      outstanding: euros(500, '50.00'),
      onHold: { coins: 150 },
      moneyOut: { coins: 0 },
    });
    expect(await admin.report({ from: changedAt })).toMatchObject({
      opening: before.outstanding,
      moneyIn: { coins: 0 },
      moneyOut: { coins: 150 },
    });
  });
});

test('a bank file is limited in bytes and in payments', async () => {
  const send = (file: string | Buffer) =>
    market.call('POST', '/v1/bank-files', { ...market.admin, body: Buffer.from(file) });
  expectRefusal(await send(Buffer.alloc(LIMITS.bankFileBytes + 1, 'a')), 'too_large', /5 MiB/);
  expectRefusal(
    await send(`account,amount,reference\n${'a,5,R\n'.repeat(2001)}`),
    'too_large',
    /2000 payments/,
  );
});

test("a statement's id mints no more by hand, until its mint is reversed", async () => {
  const [admin, cal] = [clientOf(market.admin), await market.register('customer')];
  const { paymentCode } = await clientOf(cal).wallet();
  const file = `Date,Transaction ID,Text,Credit\n2099-12-01,TX-77,${paymentCode},1.00`;
  const [{ account, amount, reference, payment }] = (
    await admin.admin.reviewBankFile(Buffer.from(file))
  ).payments;
  const { mint } = await admin.mint({ account, amount, reference, payment });
  const byHand = { account, amount, reference: 'tx-77' };
  expect(await admin.mint(byHand)).toEqual({ created: false, mint });
  await admin.admin.reverseMint(mint.id, 'Recalled');
  expect(await admin.mint(byHand)).toMatchObject({ created: true });
  expect(await market.balance(cal)).toBe(amount);
});
