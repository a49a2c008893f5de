import { encode } from 'iconv-lite';
import { type BankFileOptions, MAX_FILE_BYTES, MAX_ROWS, readBankFile } from './bank-file';
import { readColumnNames } from './columns';

const HEADER = 'account,amount,reference\n';
const PLAIN = `${HEADER}zoë,1500,TX-1\ncal,200,007\n`;
const ORDERS = [
  { account: 'zoë', amount: 1500, reference: 'TX-1' },
  { account: 'cal', amount: 200, reference: '007' },
];

const read = (file: string | Buffer, options?: BankFileOptions) =>
  readBankFile(Buffer.from(file), options);
const faultsOf = (file: string) => read(file).faults.map(({ row, detail }) => `${row} ${detail}`);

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
])('a file with %s is read', (_, file) => {
  expect(read(file)).toMatchObject({ transfers: ORDERS, faults: [] });
});

test('totals and footnotes are set aside, and reported', () => {
  const { transfers, faults, remarks } = read(`${PLAIN}Total,1700,\n\nExported on 25 December`);
  expect({ transfers, faults }).toMatchObject({ transfers: ORDERS, faults: [] });
  expect(remarks.map(({ row }) => row)).toEqual([4, 6]);
});

test('every fault names its row as a spreadsheet numbers it', () => {
  const rows = [
    'December',
    '',
    'account;amount;reference;memo',
    'cal;1.000;A;"two\nlines"',
    'cal;-5;B',
    '',
    'cal;5;1,23E+15',
    'cal;5;tx-9',
    'dan;6;TX – 9',
    'Cal Smith;5;',
  ];
  expect(faultsOf(rows.join('\n'))).toEqual([
    expect.stringMatching(/^4 The amount "1.000" is ambiguous.*--decimal/),
    expect.stringMatching(/^5 .*debit/),
    expect.stringMatching(/^7 .*changed by a spreadsheet/),
    expect.stringMatching(/^9 .*also in row 8/),
    expect.stringMatching(/^10 The account "Cal Smith"/),
    '10 It has no reference.',
  ]);
});

test.each([
  ['an unquoted comma', `${HEADER}cal,1,000,A`, /^2 .*more cells/],
  [
    'the same before an empty cell',
    'account,amount,reference,memo\ncal,1,000,A,',
    /^2 .*more cells/,
  ],
  ['a debit column', 'name,debit,credit,ref\ncal,50,,A', /^2 .*debit/],
  ['a direction column', 'name,amount,ref,D/C\ncal,50,A,C\ncal,50,B,D', /^3 .*debit/],
  ['a status column', 'name,amount,ref,Status\ncal,50,A,Booked\ncal,50,B,Failed', /^3 .*Failed/],
  ['two currencies', 'name,amount,ref,currency\ncal,€5,A,\ncal,5,B,eur\ncal,5,C,JPY', /^4 .*JPY/],
  ['lost digits', `${HEADER}cal,5,123456789012345000`, /^2 .*spreadsheet/],
])('%s is a fault', (_, file, fault) => {
  expect(faultsOf(file)).toEqual([expect.stringMatching(fault)]);
});

test('references that only resemble damage are kept', () => {
  const file = `${HEADER}cal,5,123456789012345000\ncal,5,123456789012345001\ncal,5,12E45\ncal,5,#12`;
  expect(faultsOf(file)).toEqual([]);
});

test.each([
  ['', /empty/],
  ['cal,5,A', /no header/],
  ['account,amount,memo\ncal,5,A', /no column for the reference among .*"memo"/],
  ['account,name,amount,reference', /more than one .* account: "account", "name".*--columns/],
  ['account,amount,Amount,reference', /Rename/],
  [`${HEADER}cal,5,A\ncal,5,"B\ncal,5,C`, /Row 3 .*not closed/],
  ['name,amount,ref,memo\ncal,5,A,"x\ncal,5,B,"y z\n', /Row 2 .*not closed/],
  ['PK\x03\x04', /as CSV/],
])('%j cannot be read', (file, why) => {
  expect(() => read(file)).toThrow(why);
});

test('named columns settle a doubt', () => {
  const columns = readColumnNames('Account=name, reference=Text, long');
  const file = 'Account;Name;Amount;Text, long\nDE02;cal;5;A';
  expect(read(file, { columns }).transfers).toEqual([
    { row: 2, account: 'cal', amount: 5, reference: 'A' },
  ]);
  for (const wrong of ['name', 'payer=x', 'amount=', 'amount=a,amount=b', 'amount=a,account=A']) {
    expect(readColumnNames(wrong)).toBeUndefined();
  }
});

test('a file is limited in rows and in bytes', () => {
  const rows = Array.from({ length: MAX_ROWS }, (_, index) => `cal,5,R${index}\n`).join('');
  expect(read(HEADER + rows).transfers).toHaveLength(MAX_ROWS);
  expect(() => read(`${HEADER}${rows}cal,5,last`)).toThrow(/at most 2000 rows/);
  expect(() => read(Buffer.alloc(MAX_FILE_BYTES + 1, 'a'))).toThrow(/at most 5 MiB/);
});
