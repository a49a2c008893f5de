import { quoted, tokens } from '../../protocol/text';
import { BankFileError } from './fault';

export const FIELDS = ['account', 'amount', 'reference'] as const;
export type Field = (typeof FIELDS)[number];

/** Headings that the admin named, in place of the usual ones. */
export type ColumnNames = Partial<Record<Field, string>>;
export type Columns = Record<Field, number>;

const USUAL_HEADINGS: Record<Field, RegExp> = {
  account: /^((account|customer|client|user)(name)?|name|konto|kunde|compte|nom|cuenta|cliente)$/,
  amount:
    /^(amount(received)?|coins|credit(s|amount)?|(paid|money)in|betrag|montant|importe|importo|bedrag)$/,
  reference:
    /^((bank|payment|transaction)?ref(erence)?(no|number|id)?|(transaction|txn?)(id|no|number)?|referenz|referencia|referentie)$/,
};

const UNIT = /\(.*?\)|\[.*?\]|(?<=\S)[\s_]+(in\s+)?(eur|usd|gbp|chf|coins)\s*$/gi;

const spelling = (heading: string): string => tokens(heading).join('');

/** `Amount (EUR)`, `AMOUNT` and `amount_eur` are one heading. */
export function plainHeading(heading: string): string {
  return spelling(heading.replace(UNIT, ''));
}

/** The columns that could hold a field. */
export function candidates(cells: string[], field: Field, names: ColumnNames): number[] {
  const isNamedFor = (cell: string, which: Field): boolean =>
    names[which] !== undefined && spelling(cell) === spelling(names[which]);
  const fits = (cell: string): boolean =>
    names[field] === undefined
      ? USUAL_HEADINGS[field].test(plainHeading(cell)) &&
        !FIELDS.some((other) => isNamedFor(cell, other))
      : isNamedFor(cell, field);
  return cells.flatMap((cell, index) => (cell !== '' && fits(cell) ? [index] : []));
}

export function chooseColumns(row: number, cells: string[], names: ColumnNames): Columns {
  const choose = (field: Field): number => {
    const found = candidates(cells, field, names);
    const [only] = found;
    if (only !== undefined && found.length === 1) return only;
    const headings = cells.filter((cell, index) => (found.length ? found.includes(index) : cell));
    const listed = headings.slice(0, 30).map(quoted).join(', ');
    const advice = `--columns "${field}=HEADING"`;
    if (only === undefined) {
      const wanted = names[field] === undefined ? `for the ${field}` : quoted(names[field]);
      throw new BankFileError(
        `Row ${row} has no column ${wanted} among ${listed}. Name it with ${advice}.`,
      );
    }
    const areAlike = new Set(headings.map(spelling)).size === 1;
    throw new BankFileError(
      `Row ${row} has more than one column that could be the ${field}: ${listed}. ${areAlike ? 'Rename all but one.' : `Choose with ${advice}.`}`,
    );
  };
  return { account: choose('account'), amount: choose('amount'), reference: choose('reference') };
}

/** Reads `account=Payer,amount=Paid in`. A heading may hold commas. `undefined` if malformed. */
export function readColumnNames(given: string): ColumnNames | undefined {
  const names: ColumnNames = {};
  for (const part of given.split(/,(?=[^,]*=)/)) {
    const [, key = '', heading = ''] = /^(.*?)=(.*)$/.exec(part) ?? [];
    const field = FIELDS.find((name) => name === key.trim().toLowerCase());
    const taken = Object.values(names).map(spelling);
    if (!field || field in names || ['', ...taken].includes(spelling(heading))) return undefined;
    names[field] = heading.trim();
  }
  return names;
}
