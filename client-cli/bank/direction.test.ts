import { readBankFile } from './bank-file';
import { readAnswer } from './direction';

/** A payment of 30 coins to cal for each cell, which stands under `heading`. */
function read(heading: string, cells: string[], ...answers: string[]) {
  const rows = cells.map((cell, at) => `cal;R-${at};30,00;${cell}`);
  const file = [`Name;Reference;Amount;${heading}`, ...rows].join('\n');
  return readBankFile(Buffer.from(file), { moneyIn: answers.map((given) => readAnswer(given)!) });
}
const many = (cell: (at: number) => string) => Array.from({ length: 20 }, (_, at) => cell(at));

test.each([
  ['D/K', ['K', 'D']],
  ['Debet / Credit', ['Credit', 'Debet']],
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
])('the column %s with %j is a question, and gives nothing to mint', (column, cells) => {
  const { questions, transfers } = read(column, cells);
  expect(questions).toEqual([{ column, values: [...new Set(cells)] }]);
  expect(transfers).toEqual([]);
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
])('the column %s with %j needs no answer', (column, cells) => {
  const { questions, faults, transfers } = read(column, cells);
  expect({ questions, faults }).toEqual({ questions: [], faults: [] });
  expect(transfers).toHaveLength(cells.length);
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
])('under %s with %j, the answers %j refuse the rows %j', (column, cells, answers, rows) => {
  const { questions, faults, transfers } = read(column, cells, ...answers);
  expect(questions).toEqual([]);
  expect(faults.map(({ row }) => row)).toEqual(rows);
  expect(transfers).toHaveLength(cells.length - rows.length);
});

test('an answer settles only its own column, and must name one', () => {
  expect(read('D/K;Saldo', ['D;70'], 'Saldo=*').questions).toMatchObject([{ column: 'D/K' }]);
  expect(() => read('D/K', ['D'], 'DK=K')).toThrow(/"DK".*"D\/K"/);
});

test('amounts that are headed as debits never mint', () => {
  const { faults } = readBankFile(Buffer.from('Name,Ref,Amount (debit)\ncal,A,30'));
  expect(faults).toEqual([{ row: 2, detail: expect.stringMatching(/is a debit/) }]);
});
