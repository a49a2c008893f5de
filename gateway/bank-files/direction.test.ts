import { bankDesk, CAL, IBANS } from '../../test/support/bank-desk';

/** A payment of 30 coins to cal for each cell, which stands under `heading`. */
function listOf(heading: string, cells: string[]) {
  const rows = cells.map((cell, at) => `cal;R-${at};30,00;${cell}`);
  return [`Name;Reference;Amount;${heading}`, ...rows].join('\n');
}
const read = (heading: string, cells: string[], ...moneyIn: string[]) =>
  bankDesk().read(listOf(heading, cells), { moneyIn });
const many = (cell: (at: number) => string) => Array.from({ length: 20 }, (_, at) => cell(at));

test.each([
  ['D/K', ['K', 'D']],
  ['D/K', ['D']],
  ['Strona', ['Obciążenie', 'Obciążenie']],
  ['Pohyb', ['Příchozí platba', 'Odchozí úhrada do jiné banky']],
  ['Art', many((at) => ['Gutschrift', 'Lastschrift', 'Dauerauftrag'][at % 3]!)],
  ['收支', ['支出']],
  ['النوع', ['مدين']],
  ['区分', ['1', '2']],
  ['Sign', ['+', '−']],
  ['Uit', ['', '30,00']],
  ['Bij', ['']],
  ['Netto', ['-30,00']],
  ['Saldo', many((at) => `${9000 - 30 * at},00 EUR`)],
  ['Abgebucht am', ['', '02.12.2026']],
  ['Type', ['Credit', 'Card payment']],
  ['D/C', ['C', '']],
  ['Status', ['Sent']],
  ['Debit', ['', 'x']],
  ['Note', ['K', 'D']],
  ['Description', ['Top-up', 'DEBIT']],
  ['Type name', ['Lastschrift']],
  ['Account movement', ['Sent']],
  ['Konto Bewegung', ['Gutschrift', 'Lastschrift']],
  ['Description', ['Lastschrift']],
  ['Bemerkung', ['Eingang', 'Ausgang']],
  ['Booking', ['EIN20260001', 'AUS20260002']],
  ['Booking', ['DR20260002']],
])('the column %s with %j is a question, and gives nothing to mint', async (column, cells) => {
  const { questions, payments } = await read(column, cells);
  expect(questions).toMatchObject([{ question: expect.stringContaining(`"${column}"`) }]);
  const answers = [...new Set(cells), '*'].map((value) => `${column}=${value}`);
  expect(questions[0].choices.map(({ answer }) => answer)).toEqual(answers);
  expect(payments).toEqual([]);
});

test.each([
  ['Note', ['thanks']],
  ['Note', ['', '']],
  ['Internal notes', ['December top-up', '', '-']],
  ['Bemerkung', ['Nachzahlung', 'Nachzahlung']],
  ["Payer's name", ['Smith']],
  ['No.', ['1', '2']],
  ['Date', ['1 Dec', '']],
  ['Kirjauspäivä', ['1.12.2026', '2026-12-02T10:00:00Z', '3 Dec 2026', 'Dec 4, 2026']],
  ['Maksaja', ['Cal Smith', 'CAL LTD']],
  ['Tili', ['FI21 1234 5600 0007 85', 'INV-2041', 'cal@example.com']],
  ['Viesti', many((at) => `Lasku numero ${at}`)],
  ['Měna', ['CZK', 'CZK']],
  ['D/C', ['C', 'cr']],
  ['Paid out', ['', '0,00']],
  ['Status', ['Booked']],
  ['', ['', '']],
])('the column %s with %j needs no answer', async (column, cells) => {
  const { questions, payments } = await read(column, cells);
  expect(questions).toEqual([]);
  expect(payments.map(({ status }) => status)).toEqual(cells.map(() => 'to_mint'));
});

test.each([
  ['D/K', ['K', 'D', ''], ['d/k=k'], [3, 4]],
  ['Art', ['Bar', 'Gutschrift', 'Lastschrift'], ['Art=Bar', 'Art=Gutschrift'], [4]],
  ['Uit', ['', '30,00'], ['Uit='], [3]],
  ['Saldo', ['30,00', '60,00'], ['Saldo=*'], []],
  ['Type', ['Cash', 'Debit'], ['Type=*'], [3]],
  ['Type', ['D', 'W'], ['Type=D'], [3]],
  ['', ['K', 'D'], ['column 4=K'], [3]],
  ['X;X', ['K;K', 'K;D'], ['column 4=*', 'column 5=K'], [3]],
])(
  'under %s with %j, the answers %j pass over the rows %j',
  async (column, cells, answers, rows) => {
    const { questions, passedOver, payments } = await read(column, cells, ...answers);
    expect({ questions, passedOver }).toEqual({ questions: [], passedOver: rows });
    expect(payments).toHaveLength(cells.length - rows.length);
  },
);

test('an answer settles only its own column, and must name one', async () => {
  expect((await read('D/K;Saldo', ['D;70'], 'Saldo=*')).questions).toMatchObject([
    { question: expect.stringContaining('D/K') },
  ]);
  await expect(read('D/K', ['D'], 'DK=K')).rejects.toThrow(/"DK=K".*"D\/K"/);
});

test('a remembered answer covers the values that were seen, and a new one is asked about', async () => {
  const desk = bankDesk();
  await desk.read(listOf('Art', ['Gutschrift', 'Lastschrift']), { moneyIn: ['Art=Gutschrift'] });
  expect(await desk.read(listOf('Art', ['Lastschrift', 'Gutschrift']))).toMatchObject({
    passedOver: [2],
    payments: [{ row: 3 }],
  });
  expect((await desk.read(listOf('Art', ['Dauerauftrag']))).questions).toHaveLength(1);
});

test.each([
  'Name,Ref,Amount (debit)\ncal,A,30',
  'name,debit,credit,ref\ncal,50,,A',
  'name,amount,ref,Debet / Credit\ncal,50,B,Debet',
  'name,amount,ref,Status\ncal,50,B,Failed',
  `Date;Text;Betrag;Info\n01.12.2026;${CAL};50,00;Umsatz vorgemerkt`,
])('%j is passed over', async (file) => {
  expect(await bankDesk().read(file)).toMatchObject({
    passedOver: [2],
    payments: [],
    questions: [],
  });
});

describe('the signs of a statement', () => {
  const statement = (...rows: string[]) =>
    ['Date;Amount;Text;Type', ...rows.map((row) => `15.12.2026;${row}`)].join('\n');

  test.each([
    ['codes on what has no minus', [`30,00;${CAL};Transfer`, '-9,00;Rent;Standing order']],
    ['IBANs', [`30,00;${CAL} ${IBANS[0]};Transfer`, `-9,00;${CAL};Refund`]],
  ])('are the usual ones if it has %s', async (_, rows) => {
    expect(await bankDesk().read(statement(...rows))).toMatchObject({
      passedOver: [3],
      payments: [{ status: 'to_mint' }],
    });
  });

  test("are asked about if it could be a card's", async () => {
    const desk = bankDesk();
    const file = statement(`30,00;${CAL};`, `-9,00;${CAL};`);
    expect((await desk.read(file)).questions).toMatchObject([
      { choices: [{ answer: 'Amount=+' }, { answer: 'Amount=-' }] },
    ]);
    expect(await desk.read(file, { moneyIn: ['Amount=-'] })).toMatchObject({
      passedOver: [2],
      payments: [{ amount: 9 }],
    });
  });

  test("are not taken from a card's file with the same headings", async () => {
    const desk = bankDesk();
    await desk.read(statement('30,00;Shop;', '-9,00;Paid;'), { moneyIn: ['Amount=-', 'Text=*'] });
    expect(await desk.read(statement(`50,00;${CAL} ${IBANS[0]};`, `-14,00;${CAL};`))).toMatchObject(
      { passedOver: [3], payments: [{ amount: 50 }] },
    );
  });

  test('are not trusted where a kind of row has both', async () => {
    const file = statement(
      `17,00;${CAL} ${IBANS[0]};Uznanie`,
      `18,00;${CAL};Zwrot`,
      '500,00;Rent;Opłata',
      '-1,00;Fix;Opłata',
    );
    expect((await bankDesk().read(file)).questions).toMatchObject([
      { question: expect.stringContaining('"Type"') },
    ]);
  });

  test('are not trusted beside a column of two marks', async () => {
    const file = statement(`30,00;${CAL};K`, `20,00;${CAL};W`, '-9,00;Correction;W');
    expect((await bankDesk().read(file)).questions).toMatchObject([
      { question: expect.stringContaining('"Type"') },
    ]);
  });
});

test.each([
  ['to_mint', ['20,00;;120,00', ';5,00;115,00']],
  ['to_mint', ['20,00;;115,00', ';5,00;95,00']],
  ['unsure', ['20,00;;80,00', ';5,00;85,00']],
])('a credit is %s beside the balances in %j', async (status, rows) => {
  const file = ['Date;Text;Credit;Debit;Balance', ...rows.map((row) => `15.12.2026;${CAL};${row}`)];
  expect(await bankDesk().run(file.join('\n'))).toEqual([status]);
});
