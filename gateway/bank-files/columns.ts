import type { BankQuestion } from '../../protocol/http/bank-files';
import { canonical, quoted, tokens } from '../../protocol/text';
import { isAmount } from './amount';
import { isDay } from './days';
import { unreadable } from './statement';

export const FIELDS = ['account', 'amount', 'reference', 'date'] as const;
export type Field = (typeof FIELDS)[number];

/** Headings that the admin named, in place of the usual ones. */
export type ColumnNames = Partial<Record<Field, string>>;

export interface Column {
  /** Its heading, or `column 5` if it has none of its own. */
  name: string;
  index: number;
  heading: string;
  cells: string[];
}

export type Columns = Partial<Record<Field, Column>> & { amount: Column };

export const CREDIT_HEADING =
  /^(credit(s|amount)?|(paid|money)in|amountreceived|deposits?|inflow|haben|gutschrift|eingang)$/;
export const DEBIT_HEADING =
  /^(deb[ie]t(s|amount)?|(paid|money)out|withdrawals?|outflow|soll|belastung|ausgang)$/;

const USUAL_HEADINGS: Record<Field, RegExp> = {
  account:
    /^((account|customer|client|user)(name)?|name|konto|kunde|compte|nom|cuenta|cliente|nazevprotiuctu)$/,
  amount: new RegExp(
    `${CREDIT_HEADING.source}|^(amount|coins|(buchungs)?betrag|umsatz|montant|import[eo]|bedrag|belopp|(zauctovana)?castka|kwota)$`,
  ),
  reference:
    /^((bank|payment|transaction)?ref(erence)?(no|number|id)?|(transaction|txn?)(id|no|number)?|id|referenz|referencia|referentie|(cislo|id)transakce)$/,
  date: /^((booking|posting)date|date|datum|buchungs(tag|datum)|boekdatum|fecha|data)$/,
};

const UNIT = /\(.*?\)|\[.*?\]|(?<=\S)[\s_]+(in\s+)?([A-Z]{3}|eur|usd|gbp|chf|coins|COINS)\s*$/g;

const spelling = (heading: string): string => tokens(heading).join('');

/** `Amount (EUR)`, `AMOUNT` and `amount_eur` are one heading. */
export function plainHeading(heading: string): string {
  const isUnit = (found: string): boolean => !/\b(OUT|REF)\s*$/.test(found);
  return spelling(heading.replace(UNIT, (found) => (isUnit(found) ? '' : found)));
}

export const isUsualFor = (field: Field, heading: string): boolean =>
  heading.length < 100 && USUAL_HEADINGS[field].test(plainHeading(heading));

/** Reads `account=Payer,amount=Paid in`. A heading may hold commas. */
export function readColumnNames(given: string[]): ColumnNames {
  const parts = given.flatMap((one) => one.split(/,(?=\s*(?:account|amount|reference|date)\s*=)/i));
  const pairs = parts.map((part) => /^(.*?)=(.*)$/s.exec(part) ?? []);
  return Object.fromEntries(
    pairs.map(([, field = '', heading = '']) => [canonical(field), heading.trim()]),
  );
}

const share = ({ cells }: Column, fits: (cell: string) => boolean): number => {
  const filled = cells.filter((cell) => cell !== '').slice(0, 200);
  return filled.filter(fits).length / Math.max(filled.length, 1);
};

const ASKED: Record<Field, string> = {
  account: 'names the account on the market',
  amount: 'holds the amounts of money received',
  reference: 'holds the id of each payment',
  date: 'holds the day of booking',
};

function askFor(field: Field, among: Column[]): BankQuestion {
  const choices = among.map(({ name, cells }) => {
    const some = [...new Set(cells.filter((cell) => cell !== ''))].slice(0, 3).map(quoted);
    return { label: `${name}: ${some.join(', ') || 'empty'}`, answer: `${field}=${name}` };
  });
  return {
    question: `Which column ${ASKED[field]}?`,
    parameter: 'columns',
    choices,
    takesSeveral: false,
  };
}

/** A file with payment codes needs no column of accounts, so it is asked only for its amounts. */
export function chooseColumns(
  all: Column[],
  names: ColumnNames,
  hasCodes: boolean,
): Columns | BankQuestion {
  const named = (field: Field): Column | undefined => {
    const name = names[field];
    if (name === undefined) return undefined;
    const found = all.find((one) =>
      [one.name, `column ${one.index + 1}`].map(spelling).includes(spelling(name)),
    );
    if (found) return found;
    const listed = all.slice(0, 30).map((one) => quoted(one.name));
    throw unreadable(`There is no column ${quoted(name)} among ${listed.join(', ')}.`);
  };
  const taken = FIELDS.flatMap((field) => named(field) ?? []);
  if (new Set(taken).size < taken.length) throw unreadable('One column is named for two things.');
  const free = all.filter((one) => !taken.includes(one));
  const candidates = (field: Field): Column[] => {
    const own = named(field);
    return own ? [own] : free.filter(({ heading }) => isUsualFor(field, heading));
  };

  const dated = free.filter((one) => share(one, isDay) >= 0.5);
  const date =
    named('date') ?? dated.find(({ heading }) => isUsualFor('date', heading)) ?? dated[0];
  const amounts = candidates('amount');
  const credits = amounts.filter(({ heading }) => CREDIT_HEADING.test(plainHeading(heading)));
  const hasDebits = all.some(({ heading }) => DEBIT_HEADING.test(plainHeading(heading)));
  const [amount, another] = hasDebits && credits.length === 1 ? credits : amounts;
  if (!amount || another) {
    // The column of money received is empty in a month in which none came.
    const numbers = free.filter(
      (one) => share(one, isAmount) >= 0.5 || one.cells.every((cell) => cell === ''),
    );
    const among = amount ? amounts : numbers.filter((one) => !dated.includes(one));
    if (among.length === 0) throw unreadable('No column holds amounts.');
    return askFor('amount', among);
  }

  const [accounts, references] = [candidates('account'), candidates('reference')];
  const columns = { amount, date, account: accounts[0], reference: references[0] };
  if (hasCodes) return columns;
  const texts = free.filter((one) => one !== amount && one !== date && !references.includes(one));
  if (accounts.length > 1 || (accounts.length === 0 && !date)) {
    return askFor('account', accounts.length > 1 ? accounts : texts);
  }
  if (columns.account && (references.length > 1 || (references.length === 0 && !date))) {
    const among =
      references.length > 1 ? references : texts.filter((one) => one !== columns.account);
    if (among.length === 0)
      throw unreadable(
        'No column holds a reference or a date, so no payment could be told from another.',
      );
    return askFor('reference', among);
  }
  return columns;
}
