import fc from 'fast-check';
import { bankDesk, CAL, camt, camtEntry, DAN, saying } from '../../test/support/bank-desk';

const EURO = { currency: 'EUR', value: '0.10', since: '2026-01-01T00:00:00.000Z' };
const statement = (...rows: string[]) => ['Date;Credit;Text;Reference', ...rows].join('\n');
const list = (...rows: string[]) => ['Date;Name;Reference;Amount', ...rows].join('\n');

test('overlapping exports with no ids mint every payment once, twins included', async () => {
  const payment = fc.record({
    day: fc.integer({ min: 1, max: 6 }),
    amount: fc.constantFrom(10, 20),
    code: fc.constantFrom(CAL, DAN),
  });
  const period = fc.tuple(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 0, max: 5 }));
  await fc.assert(
    fc.asyncProperty(
      fc.array(payment, { minLength: 1, maxLength: 12 }),
      fc.array(period, { maxLength: 4 }),
      async (paid, periods) => {
        const desk = bankDesk();
        for (const [from, length] of [...periods, [1, 5]]) {
          const within = paid.filter(({ day }) => day >= from && day <= from + length);
          if (within.length > 0)
            await desk.run(
              statement(
                ...within.map(({ day, amount, code }) => `0${day}.12.2026;${amount},00;${code};`),
              ),
            );
        }
        const minted = desk.mints.map(
          ({ payment: { day }, amount, account }) => `${day} ${amount} ${account}`,
        );
        const due = paid.map(
          ({ day, amount, code }) => `2026-12-0${day} ${amount} ${code === CAL ? 'cal' : 'dan'}`,
        );
        expect(minted.sort()).toEqual(due.sort());
      },
    ),
    { seed: 20, numRuns: 60 },
  );
});

test.each(['NOTPROVIDED', 'NONREF', '', CAL, 'coins'])(
  'the reference %j, month after month, is two payments',
  async (reference) => {
    const desk = bankDesk();
    const months = ['2026-12-01', '2027-01-04'].map((day) =>
      statement(`${day};1200,00;${CAL};${reference}`),
    );
    for (const file of months) expect(await desk.run(file)).toEqual(['to_mint']);
    for (const file of months) expect(await desk.run(file)).toEqual(['already_minted']);
  },
);

test('in a list, NOTPROVIDED is no id, and an id that comes again on another day is in doubt', async () => {
  const desk = bankDesk();
  expect(
    await desk.run(list('2026-12-01;dan;NOTPROVIDED;1200,00', '2026-12-02;cal;E-2;30,00')),
  ).toEqual(['to_mint', 'to_mint']);
  expect(
    await desk.run(list('2027-01-04;dan;NOTPROVIDED;1200,00', '2027-01-05;cal;E-2;30,00')),
  ).toEqual(['to_mint', 'unsure']);
  expect(await desk.run(list('2026-12-02;cal;e–2;30,00', '2026-12-02;dan;E-2;30,00'))).toEqual([
    'already_minted',
    'unsure',
  ]);
  expect(await desk.run(list('2026-12-02;cal;E-2;31,00'))).toEqual(['conflict']);
});

test('a file that a spreadsheet has saved again mints nothing more', async () => {
  const desk = bankDesk();
  await desk.run(statement(`15.12.2026;1.200,00;${CAL};000731`, `15.12.2026;5,00;${DAN} 0042;`));
  expect(await desk.run(statement(`12/15/26;1200;${CAL};731`, `12/15/26;5;${DAN} 0042;`))).toEqual([
    'already_minted',
    'already_minted',
  ]);
  expect(await desk.run(statement(`46371;1200;${CAL};731`))).toEqual(['unsure']);
  expect(await desk.run(statement(`15.12.2026;;${CAL};732`))).toEqual(['unreadable']);
  await desk.run('account,amount,reference\ncal,7,000900');
  expect(await desk.run('account,amount,reference\ncal,7,900\ndan,8,0900')).toEqual([
    'unsure',
    'to_mint',
  ]);
});

test('a payment that may have minted from another format, or by hand, is asked about', async () => {
  const desk = bankDesk();
  await desk.run(
    camt(camtEntry('30.00', [`<Refs><AcctSvcrRef>B-1</AcctSvcrRef></Refs>${saying(CAL)}`])),
  );
  desk.mint({ account: 'dan', amount: 40, reference: 'by phone' }, '2026-12-03T10:00:00.000Z');
  const file = statement(
    `01.12.2026;30,00;Cal Ltd ${CAL};`,
    `02.12.2026;40,00;${DAN};`,
    `09.12.2026;40,00;${DAN};`,
    `09.12.2026;30,00;${CAL};`,
    '01.12.2026;30,00;Who?;',
  );
  expect(await desk.run(file)).toEqual(['unsure', 'unsure', 'to_mint', 'to_mint', 'unsure']);

  const [, assigned] = (await desk.read(file)).payments;
  expect(assigned).toMatchObject({ canAssign: true, detail: expect.stringContaining('by phone') });
  desk.mint(assigned);
  expect((await desk.run(file))[1]).toBe('already_minted');
});

test.each([
  ['is named', [], 40],
  ['changes that day', [EURO], 400],
])('a mint by hand is recognised after the worth of a coin %s', async (_, before, amount) => {
  const desk = bankDesk([...before, { ...EURO, value: '0.20', since: '2026-12-02T15:00:00.000Z' }]);
  desk.mint({ account: 'dan', amount, reference: 'by phone' }, '2026-12-02T10:00:00.000Z');
  const file = statement(`02.12.2026;40,00;${DAN};`, `02.12.2026;41,00;${DAN};`);
  expect((await desk.read(file)).payments).toMatchObject([
    { status: 'unsure', detail: expect.stringContaining('by phone') },
    { status: 'to_mint' },
  ]);

  desk.mint({ account: 'cal', amount, reference: '000123' }, '2026-12-02T10:00:00.000Z');
  expect(await desk.run(list('2026-12-02;cal;123;40,00'))).toEqual(['unsure']);
  expect(await desk.run(list('2026-12-02;cal;000123;40,00'))).toEqual(['already_minted']);
});

test("a list's coins are not compared with a mint's money", async () => {
  const desk = bankDesk([EURO]);
  desk.mint({ account: 'cal', amount: 400, reference: 'by phone' }, '2026-12-02T10:00:00.000Z');
  expect(await desk.run('Date;Name;Coins\n2026-12-02;cal;40')).toEqual(['to_mint']);
});

test('a row that comes twice is in doubt if it has an id, or the file joins exports', async () => {
  const row = `01.12.2026;30,00;${CAL};`;
  expect(await bankDesk().run(statement(`${row}B-1`, `${row}B-1`))).toEqual(['to_mint', 'unsure']);
  expect(await bankDesk().run(`${statement(row)}\n${statement(row)}`)).toEqual([
    'to_mint',
    'unsure',
  ]);
});

test("money becomes coins at the coin's worth, and what does not fit is listed", async () => {
  const rows = ['12,30;EUR', '12,35;EUR', '10,00;USD', '€ 1,00;', '5 coins;'].map(
    (money) => `01.12.2026;${money};${CAL}`,
  );
  const { payments } = await bankDesk([EURO]).read(
    ['Date;Credit;Currency;Text', ...rows].join('\n'),
  );
  expect(payments).toMatchObject([
    {
      status: 'to_mint',
      amount: 123,
      payment: { day: '2026-12-01', amount: '12.3', currency: 'EUR' },
    },
    { status: 'fraction', amount: 123, canAssign: true },
    { status: 'other_currency', amount: null, canAssign: true },
    { status: 'to_mint', amount: 10 },
    { status: 'to_mint', amount: 5 },
  ]);
  const dearer = { ...EURO, value: '0.20', since: '2026-12-02T09:00:00.000Z' };
  const file = statement(`01.12.2026;1,00;${CAL};`, `03.12.2026;1,00;${CAL};`);
  expect(await bankDesk([EURO, dearer]).run(file)).toEqual(['unsure', 'to_mint']);
});

test('with no currency set, a file of several mints none of them', async () => {
  expect(await bankDesk().run('name,amount,ref,currency\ncal,€5,A,\ncal,5,C,JPY')).toEqual([
    'other_currency',
    'other_currency',
  ]);
});

test("in a bank's statement, a payer's name alone mints nothing", async () => {
  const file = `Date;Name;Credit;Text\n01.12.2026;Cal;5,00;Hello\n01.12.2026;Cal;6,00;${DAN}`;
  expect((await bankDesk().read(file)).payments).toMatchObject([
    { account: 'cal', status: 'unsure' },
    { account: 'dan', status: 'to_mint' },
  ]);
});

test("a statement's payment is known in a list by its id, and in another layout by a day nearby", async () => {
  const desk = bankDesk();
  await desk.run(statement(`30NOV2026;12,00;${CAL};TX-1`));
  expect(await desk.run('account,amount,reference\ncal,12,tx-1')).toEqual(['already_minted']);
  expect(await desk.run(camt(camtEntry('12.00', [saying(CAL)])))).toEqual(['unsure']);
  expect(await desk.run(statement(`01DEC2026;12,00;${CAL};TX-2`))).toEqual(['to_mint']);
});

test("with no date that can be read, a payer's reference that comes again is not taken for minted", async () => {
  const desk = bankDesk();
  const run = (month: string) => desk.run(statement(`${month};13,00;${CAL};Monthly coins`));
  expect([await run('Q3'), await run('Q4')]).toEqual([['to_mint'], ['conflict']]);
});

test('a credit with the code and amount of a debit is in doubt', async () => {
  const rows = [`15.12.2026;-16,00;Refund ${CAL};`, `16.12.2026;16,00;RETOURE ${CAL};`];
  expect(await bankDesk().run(statement(...rows))).toEqual(['unsure']);
  const entries = ['CRDT', 'DBIT'].map((way) => camtEntry('23.00', [saying(CAL)], { way }));
  expect(await bankDesk().run(camt(...entries))).toEqual(['unsure']);
});

test.each([
  `Date;Currency;Text;Credit\n15.12.2026;USD;${CAL};22,00\n15.12.2026;BTC;${CAL};1`,
  `Currency;USD\n${statement(`15.12.2026;21,00;${CAL};`)}`,
])('another currency is seen in %j', async (file) => {
  expect(new Set(await bankDesk([EURO]).run(file))).toEqual(new Set(['other_currency']));
});
