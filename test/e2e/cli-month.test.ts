import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { validateXML } from 'xmllint-wasm';
import { paymentXml } from '../../gateway/accounting/payment-file';
import { camt, camtEntry, IBANS, saying } from '../support/bank-desk';
import { useDesk } from '../support/cli-desk';
import { describeUnless } from '../support/programs';

jest.setTimeout(180_000);
const desk = useDesk();

test('a month takes two files, and its report agrees with the audit', async () => {
  const admin = desk.admin();
  const [pia, cal] = [await desk.account('photographer'), await desk.account('customer')];
  const says = async (person: typeof admin, ...args: string[]) => (await person.run(args)).stdout;
  expect(await says(admin, 'admin', 'currency', 'eur', '0,10')).toBe('A coin is worth €0.10.\n');
  await admin.json(['admin', 'fee', '10%']);
  await admin.json(['bank', '--holder', 'Market Ltd', '--iban', IBANS[0]]);
  const [, code] = /DE89 3704[^]*Reference +(RF.*)/.exec(await says(cal, 'wallet'))!;

  writeFileSync(
    desk.path('bank.xml'),
    camt(camtEntry('50.00', [saying(code)]), camtEntry('9.99', [saying(code)], { way: 'DBIT' })),
  );
  expect(await says(admin, 'admin', 'mint', '--from', 'bank.xml', '--yes')).toBe(
    '1 row minted (500 coins).\n',
  );
  expect(await admin.run(['admin', 'currency', 'EUR', '1'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('revalue 500 coins'),
  });

  const { id } = await pia.json([
    'publish',
    await desk.picture(),
    '--topic',
    'sport',
    '--editorial',
    '200',
    '--title',
    'Goal',
  ]);
  expect(await says(cal, 'search')).toContain('editorial 200 (€20.00)');
  expect((await cal.run(['buy', id, '--licence', 'editorial', '--yes'])).stderr).toContain(
    '200 coins (€20.00)',
  );
  expect(await says(cal, 'statement')).toMatch(
    /Opening balance: 0[^]*-€20.00 .*Goal +editorial[^]*Closing balance: 300 coins \(€30.00\)/,
  );
  expect((await pia.run(['payout', '100'])).stderr).toContain('hyperpubsub bank');
  await pia.json(['bank', '--holder', 'Pia Łąka', '--iban', IBANS[1]]);

  expect((await admin.run(['admin', 'run'])).status).toBe(2);
  const { run, files, transfers } = await admin.json(['admin', 'run', '--yes']);
  const file = readFileSync(desk.path(files[0]), 'utf8');
  expect(file).toMatch(/<InstdAmt Ccy="EUR">10.00<[^]*Pia Łąka/);
  expect(statSync(desk.path(files[0])).mode & 0o077).toBe(0);
  expect((await pia.run(['payouts', 'cancel', transfers[0].payout.id])).stderr).toContain(
    'on its way',
  );
  await pia.json(['payout', '30']);
  expect(await says(admin, 'admin', 'run')).toContain('SEND NO OTHER');
  expect(readFileSync(desk.path(files[0]), 'utf8')).toBe(file);
  await admin.json(['admin', 'run', 'paid', run.id]);

  const report = await admin.json(['admin', 'report']);
  const { coins } = await admin.json(['audit', '--data', desk.serve().dataDir]);
  expect(coins).toMatchObject({ credited: 500, paidOut: 100, onHold: 30, balances: 370 });
  expect(report).toMatchObject({
    moneyIn: { coins: coins.credited },
    moneyOut: { coins: coins.paidOut },
    onHold: { coins: coins.onHold },
    outstanding: { coins: coins.balances + coins.onHold },
  });
  expect(await says(admin, 'admin', 'report')).toMatch(/Fees on those sales +20 +€2.00/);

  const [waiting] = await admin.lines(['admin', 'payouts', '--status', 'pending']);
  expect(await says(admin, 'admin', 'payouts')).toMatch(/ 30 +€3.00 +pending/);
  expect(await says(admin, 'admin', 'pay', waiting.id)).toContain('of 30 coins (€3.00) to');
});

/** ISO's schema is kept outside the checkout. */
const SCHEMA = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'hyperpubsub/iso20022/pain.001.001.09.xsd',
);

describeUnless(
  existsSync(SCHEMA) ? undefined : `${SCHEMA} is missing. See docs/contributing.md.`,
  'the payment file',
  () => {
    test('passes its schema, with SEPA and other transfers', async () => {
      const transfer = (currency: string, iban: string, bic?: string) => ({
        payout: { id: 'p'.repeat(20) },
        money: { amount: '12.50', currency },
        to: { holder: `Zoë "<&>" ${'x'.repeat(60)}`, iban, bic },
      });
      const transfers = [
        transfer('EUR', IBANS[1]),
        transfer('EUR', IBANS[2], 'PSSTFRPP'),
        transfer('EUR', 'TR330006100519786457841326'),
        transfer('CHF', IBANS[1]),
      ];
      const run = { id: 'r'.repeat(20), openedAt: '2027-01-31T18:00:00.000Z' };
      const xml = paymentXml(run, { holder: 'Market', iban: IBANS[0] }, transfers);
      const faults = async (text: string) =>
        (await validateXML({ xml: text, schema: readFileSync(SCHEMA, 'utf8') })).errors;
      expect(await faults(xml)).toEqual([]);
      expect(xml.match(/(?<=<CtrlSum>)[\d.]+/g)).toEqual(['50.00', '25.00', '12.50', '12.50']);
      expect(await faults(xml.replace('<PmtMtd>TRF</PmtMtd>', ''))).not.toEqual([]);
    });
  },
);
