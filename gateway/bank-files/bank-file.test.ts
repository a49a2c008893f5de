import { encode } from 'iconv-lite';
import { LIMITS } from '../../protocol/limits';
import { bankDesk, CAL, camt, camtEntry, DAN, saying } from '../../test/support/bank-desk';

const HEADER = 'account,amount,reference\n';
const PLAIN = `${HEADER}zoë,1500,TX-1\ncal,200,007\n`;
const ORDERS = [
  { account: 'zoë', amount: 1500, reference: 'TX-1', status: 'to_mint' },
  { account: 'cal', amount: 200, reference: '007', status: 'to_mint' },
];

const read: ReturnType<typeof bankDesk>['read'] = (...given) => bankDesk().read(...given);
const leftOf = async (file: string) =>
  (await read(file)).payments.flatMap(({ row, status, detail }) =>
    status === 'to_mint' ? [] : `${row} ${status} ${detail}`,
  );

test.each([
  ['commas', PLAIN],
  ['semicolons', 'Account;Amount;Reference\r\nzoë;1.500,00;TX-1\r\ncal;200,00;007'],
  [
    'tabs and empty cells',
    '\taccount\t\tamount\treference\n\tzoë\t\t1500\tTX-1\n\tcal\t\t200\t007',
  ],
  ['a sep= line', `sep=:\n${PLAIN.replaceAll(',', ':')}`],
  ['a byte-order mark', `\ufeff${PLAIN}`],
  ['UTF-16LE', encode(PLAIN, 'utf-16le', { addBOM: true })],
  ['UTF-16BE', encode(PLAIN, 'utf-16be', { addBOM: true })],
  ['UTF-16 with no mark', encode(PLAIN, 'utf-16le')],
  ['Windows-1252', encode(PLAIN.replace('1500', '1500 €'), 'windows-1252')],
  ['old Mac line ends', PLAIN.replaceAll('\n', '\r')],
  ['a title', `Bank "North", December; all\nAccount,DE02 1203\n\n${PLAIN}`],
  ['blank rows', PLAIN.replaceAll('\n', '\n\n, ,\n')],
  ['a repeated header', PLAIN.replace('cal', `${HEADER}cal`)],
  ['trailing delimiters', 'account;amount;reference\nzoë;1500;TX-1;\ncal;200;007;'],
  ['guarded text', `${HEADER}zoë, "1,500.00" ,TX-1\ncal,200,="007"`],
  [
    'other headings, order and case',
    'Date,TRANSACTION ID,Credit (EUR), Customer_Name ,Memo\n1 Dec,TX-1,1500,ZOË,"a\nb"\n,007,200,Cal,5" print',
  ],
])('a list with %s is read', async (_, file) => {
  expect(await read(file)).toMatchObject({ payments: ORDERS, questions: [] });
});

test('totals and footnotes are set aside, and reported', async () => {
  const { payments, remarks } = await read(`${PLAIN}Total,1700,\n\nExported on 25 December`);
  expect(payments).toMatchObject(ORDERS);
  expect(remarks.map(({ row }) => row)).toEqual([4, 6]);
});

test('every row that is left names its number as a spreadsheet has it, and holds up no other', async () => {
  const rows = [
    'December',
    '',
    'account;amount;reference;memo',
    'cal;12,50;A;"two\nlines"',
    'cal;-5;B',
    '',
    'cal;5;1,23E+15',
    'cal;5;tx-9',
    'dan;6;TX – 9',
    'Cal Smith;5;C',
    'cal;5k;D',
    'cal;;E',
  ];
  expect(await leftOf(rows.join('\n'))).toEqual([
    expect.stringMatching(/^4 fraction/),
    expect.stringMatching(/^7 unreadable .*changed by a spreadsheet/),
    expect.stringMatching(/^9 conflict .*also in row 8/),
    '10 unknown_account There is no account "Cal Smith".',
    expect.stringMatching(/^11 unreadable .*not a number/),
    '12 unreadable It has no amount.',
  ]);
});

test.each([
  ['an unquoted comma', `${HEADER}cal,1,000,A`, /^2 .*more cells/],
  [
    'the same before an empty cell',
    'account,amount,reference,memo\ncal,1,000,A,',
    /^2 .*more cells/,
  ],
  ['lost digits', `${HEADER}cal,5,123456789012345000`, /^2 .*spreadsheet/],
])('%s is unreadable', async (_, file, fault) => {
  expect(await leftOf(file)).toEqual([expect.stringMatching(fault)]);
});

test('references that only resemble damage are kept', async () => {
  const file = `${HEADER}cal,5,123456789012345000\ncal,5,123456789012345001\ncal,5,12E45\ncal,5,#12`;
  expect(await leftOf(file)).toEqual([]);
});

test.each([
  ['', /empty/],
  ['cal,5,A', /no header/],
  ['account,amount\ncal,5', /No column holds a reference or a date/],
  [`${HEADER}cal,5,A\ncal,5,"B\ncal,5,C`, /Row 3 .*not closed/],
  ['name,amount,ref,memo\ncal,5,A,"x\ncal,5,B,"y z\n', /Row 2 .*not closed/],
  ['PK\x03\x04', /as CSV/],
  ['{1:F01BANK}{4:\n:20:STARTUMS\n:25:123/456\n:60F:C261201EUR1,00\n', /MT940.*CAMT.053 or CSV/],
  ['OFXHEADER:100\n<OFX>', /OFX.*CAMT.053 or CSV/],
  ['<?xml version="1.0"?>\n<?OFX OFXHEADER="200"?>', /OFX/],
  ['!Type:Bank\nD8/12/13\nT-1,000.00\n^', /QIF.*CAMT.053 or CSV/],
  ['<Document><CstmrCdtTrfInitn/></Document>', /no bank statement/],
  [camt(camtEntry('5', [saying(CAL)])).slice(0, -30), /cut short/],
  ['<!DOCTYPE d [<!ENTITY a "b">]><d>&a;</d>', /damaged/],
  ['<a>'.repeat(100_000), /too deeply/],
])('%# cannot be read', async (file, why) => {
  await expect(read(file)).rejects.toThrow(why);
});

test('a file is limited in rows', async () => {
  const rows = 'cal,5,R\n'.repeat(LIMITS.bankFileRows + 100);
  await expect(read(HEADER + rows)).rejects.toThrow(/at most 20000 rows/);
});

describe('what cannot be told from a file is asked once for its layout', () => {
  const answersTo = async (desk: ReturnType<typeof bankDesk>, file: string | Buffer, given = {}) =>
    (await desk.read(file, given)).questions.flatMap(({ choices }) =>
      choices.map(({ answer }) => answer),
    );

  test('columns', async () => {
    const desk = bankDesk();
    const file = (reference: string) => `Account;Name;Amount;Text, long\nDE02;cal;5;${reference}`;
    expect(await answersTo(desk, file('A'))).toEqual(['account=Account', 'account=Name']);
    const answers = { columns: ['Account=name, reference=Text, long'], moneyIn: ['Account=*'] };
    expect(await desk.run(file('A'), answers)).toEqual(['to_mint']);
    expect(await desk.run(file('B'))).toEqual(['to_mint']);
    expect(await answersTo(desk, file('C'), { askAgain: 'true' })).toHaveLength(2);
    await expect(desk.read(file('C'), { columns: ['amount=Sum'] })).rejects.toThrow(
      /no column "Sum"/,
    );
  });

  test('the decimal mark, unless a later file shows the other', async () => {
    const desk = bankDesk();
    const list = (...amounts: string[]) =>
      `account;amount;reference\n${amounts.map((one) => `cal;${one};R${one}`).join('\n')}`;
    expect(await answersTo(desk, list('1.000', '2,00'))).toEqual(['point', 'comma']);
    await desk.run(list('1.000'), { decimal: 'comma' });
    await desk.run(list('2.000'));
    await desk.run(list('3.00'));
    expect(desk.mints.map(({ amount }) => amount)).toEqual([1000, 2000, 3]);
    expect(await answersTo(desk, list('4.000', '3.00'))).toEqual(['point', 'comma']);
  });

  test('the encoding', async () => {
    const desk = bankDesk();
    const file = (id: string) =>
      encode(
        `Datum;Název protiúčtu;Částka;Číslo transakce\n01.12.2026;cal;1200,00;${id}`,
        'cp1250',
      );
    const [{ question, choices }] = (await desk.read(file('CZ-1'))).questions;
    expect(question).toContain('Windows-1252');
    expect(choices).toContainEqual({
      answer: 'windows-1250',
      label: expect.stringContaining('Částka'),
    });
    await desk.run(file('CZ-1'), { encoding: 'windows-1250' });
    await desk.run(file('CZ-2'));
    expect(desk.mints).toMatchObject([{ amount: 1200 }, { reference: 'CZ-2' }]);
  });

  test('the order of day and month, and the amounts of a file with no header', async () => {
    const desk = bankDesk();
    const file = (day: string) => `${day},Rent,-900.00\n${day},${CAL},40.00`;
    expect(await answersTo(desk, file('01/02/2027'))).toEqual(['amount=column 3']);
    const columns = ['amount=column 3'];
    expect(await answersTo(desk, file('01/02/2027'), { columns })).toEqual([
      'day-first',
      'month-first',
    ]);
    await desk.run(file('01/02/2027'), { columns, dates: 'month-first' });
    await desk.run(file('02/01/2027'));
    expect(desk.mints.map(({ payment }) => payment.day)).toEqual(['2027-01-02', '2027-02-01']);
  });
});

test('a code is found in any spacing or case, across cells and in a row that runs on', async () => {
  const spaced = CAL.toLowerCase().replace(/.{3}/g, '$&\u00a0');
  const rows = [
    'Account details for:,Shop 666',
    'Date,Description,More,Withdrawals (EUR),Deposits (EUR)',
    `27 Feb 2027,"SVWZ+${spaced}coins",,,10.00`,
    `27 Feb 2027,Inv ${DAN.slice(0, 7)},${DAN.slice(7)},,"1,020.00"`,
    '28 Feb 2027,GIRO,,,30.00',
    `,${CAL},,,`,
    `28 Feb 2027,Refund of ${CAL},,40.00,`,
    `28 Feb 2027,${CAL} ${DAN},,,50.00`,
    `28 Feb 2027,${CAL.slice(0, -1)}U,,,60.00`,
  ];
  expect(await read(rows.join('\r\n'))).toMatchObject({
    passedOver: [7],
    payments: [
      { account: 'cal', amount: 10, status: 'to_mint' },
      { account: 'dan', amount: 1020, status: 'to_mint' },
      { account: 'cal', amount: 30, status: 'to_mint' },
      { account: null, status: 'unknown_account', detail: expect.stringContaining('both') },
      { account: null, status: 'unknown_account', canAssign: true },
    ],
  });
});

test('CAMT gives each payment of a batch, and only what is booked and received', async () => {
  const part = (amount: string, code: string) => `<Amt Ccy="EUR">${amount}</Amt>${saying(code)}`;
  const structured = `<RmtInf><Strd><CdtrRefInf><Ref>${DAN}</Ref></CdtrRefInf></Strd></RmtInf>`;
  const file = camt(
    camtEntry('1.000', [structured]),
    camtEntry('30.00', [part('10.00', CAL), part('20.00', `A &amp; B ${DAN}`)]),
    camtEntry('40.00', [saying(CAL)], { way: 'DBIT' }),
    camtEntry('50.00', [saying(CAL)], { status: 'PDNG' }),
    camtEntry('60.00', [saying(CAL)], { more: '<RvslInd>true</RvslInd>' }),
    camtEntry('70.00', [part('10.00', CAL), part('20.00', CAL)]),
  );
  expect(await read(file)).toMatchObject({
    passedOver: [4, 5],
    payments: [
      { account: 'dan', amount: 1, status: 'to_mint' },
      { account: 'cal', amount: 10, status: 'to_mint' },
      { account: 'dan', amount: 20, status: 'to_mint', text: `A & B ${DAN}` },
      { status: 'unsure', detail: expect.stringContaining('come back') },
      { status: 'unsure', detail: expect.stringContaining('do not add up') },
    ],
  });
});
