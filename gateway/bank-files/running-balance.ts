import { readAmount } from './amount';
import { type Column, DEBIT_HEADING, plainHeading } from './columns';

const BALANCE_HEADING = /^((running|account)?balance|saldo|solde|kontostand)$/;

/** Less than any currency's smallest unit. */
const TOLERANCE = 0.0001;

function numberIn(cell = ''): number {
  const reading = readAmount(cell);
  return 'amount' in reading ? Number(reading.amount) * (reading.isNegative ? -1 : 1) : NaN;
}

/** Whether the balance says that the rows were misread. In a bookkeeper's export, a credit is money out. */
export function balanceDisagrees(all: Column[], amount: Column, isIn: boolean[]): boolean {
  const headed = (form: RegExp): Column | undefined =>
    all.find(({ heading }) => form.test(plainHeading(heading)));
  const balances = headed(BALANCE_HEADING)?.cells.map((cell) => numberIn(cell)) ?? [];
  const debits = headed(DEBIT_HEADING);
  // Some banks list the newest first.
  const readings = [-1, 1].map((before) => {
    const counts = { agreeing: 0, against: 0 };
    for (const [at, balance] of balances.entries()) {
      const change = balance - (balances[at + before] ?? NaN);
      const size = Math.abs(numberIn(amount.cells[at]) || numberIn(debits?.cells[at]));
      if (size > 0 && Math.abs(Math.abs(change) - size) < TOLERANCE)
        counts[change > 0 === isIn[at] ? 'agreeing' : 'against']++;
    }
    return counts;
  });
  const [best] = readings.sort(
    (a, b) => b.agreeing + b.against - a.agreeing - a.against || b.agreeing - a.agreeing,
  );
  return best !== undefined && best.against > 0 && best.against >= best.agreeing;
}
