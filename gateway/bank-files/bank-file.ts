import { isUtf8 } from 'node:buffer';
import { ENCODINGS } from '../../protocol/encodings';
import { shortId } from '../../protocol/hashing';
import type { BankAnswers, BankQuestion } from '../../protocol/http/bank-files';
import { canonical } from '../../protocol/text';
import { decodeText } from '../../support/text';
import { isAmount } from './amount';
import { readCamt } from './camt';
import { isUsualFor, readColumnNames } from './columns';
import { type Layout, readCsvStatement } from './csv-statement';
import { isDay } from './days';
import { columnsOf, filled, readSheet, type Sheet } from './sheet';
import { type StatementOfLayout, unreadable } from './statement';

/** How .xlsx, .ods and .zip, .xls, and PDF files begin. */
const DOCUMENT_SIGNATURES = ['504b0304', 'd0cf11e0', '25504446'];

const OTHER_FORMATS = Object.entries({
  OFX: /OFXHEADER|<OFX>/,
  QIF: /^\s*!(Type|Account|Option)\b/i,
  MT940: /^:20:[^]*^:(25|60[FM]):/m,
  HTML: /^\s*<(!doctype html|html|table)/i,
});

/** Where the answers about each layout are kept. */
export interface Layouts {
  get(id: string): Promise<Layout | undefined>;
  set(id: string, layout: Layout): Promise<void>;
}

export type BankFile = ({ questions: BankQuestion[] } | { statement: StatementOfLayout }) & {
  remembered: boolean;
};

/** By its headings or, without any, by what its columns hold. */
function layoutId(sheet: Sheet): string {
  if (sheet.headings.length > 0) return shortId('layout', ...filled(sheet.headings).map(canonical));
  const kinds = columnsOf(sheet, sheet.rows.slice(0, 50)).map(({ cells }) =>
    cells.some(isDay) ? 'date' : filled(cells).every(isAmount) ? 'number' : 'text',
  );
  return shortId('layout', sheet.delimiter, ...kinds);
}

const decodeAs = (bytes: Buffer, encoding: string): string =>
  new TextDecoder(encoding).decode(bytes);

function askAboutEncoding(bytes: Buffer, { headings }: Sheet): BankQuestion {
  const at = decodeText(bytes)
    .split('\n')
    .findIndex((line) => filled(headings).every((one) => line.includes(one)));
  const choices = Object.entries(ENCODINGS).map(([answer, name]) => {
    const header = decodeAs(bytes, answer).split('\n', at + 1)[at] ?? '';
    return { label: `${name}: ${header.trim().slice(0, 60)}`, answer };
  });
  const question =
    'The file is not UTF-8, and its headings mean nothing as Windows-1252. Which encoding shows them rightly?';
  return { question, parameter: 'encoding', choices, takesSeveral: false };
}

/** @throws RefusalError if the file as a whole cannot be read. */
export async function readBankFile(
  bytes: Buffer,
  answers: BankAnswers,
  layouts: Layouts,
): Promise<BankFile> {
  if (DOCUMENT_SIGNATURES.includes(bytes.toString('hex', 0, 4))) {
    throw unreadable(
      'This is a workbook, a PDF or a ZIP archive. Unpack it, or export it as CSV or CAMT.053.',
    );
  }
  const text = decodeText(bytes);
  const [format] = OTHER_FORMATS.find(([, form]) => form.test(text.slice(0, 2000))) ?? [];
  if (format) throw unreadable(`This is ${format}. Export the statement as CAMT.053 or CSV.`);
  if (/^\s*</.test(text)) {
    return {
      statement: { ...readCamt(text), layout: shortId('layout', 'camt') },
      remembered: false,
    };
  }

  const guessed = readSheet(text);
  const id = layoutId(guessed);
  if (guessed.rows.length === 0) {
    const nothing = { payments: [], passedOver: [], remarks: [], debits: [], days: [], layout: id };
    return { statement: { ...nothing, isList: false, isJoined: false }, remembered: false };
  }
  const known = answers.askAgain ? undefined : await layouts.get(id);
  const layout: Layout = {
    encoding: answers.encoding ?? known?.encoding,
    columns: { ...known?.columns, ...readColumnNames(answers.columns ?? []) },
    marks: known?.marks ?? {},
    decimal: answers.decimal ?? known?.decimal,
    dates: answers.dates ?? known?.dates,
  };
  const remembered = known !== undefined;
  const isUnicode = isUtf8(bytes) || bytes.includes(0);
  const { headings } = guessed;
  const isStrange =
    /\P{ASCII}/u.test(headings.join()) && !headings.some((one) => isUsualFor('amount', one));
  if (!isUnicode && isStrange && !layout.encoding && !layout.columns.amount) {
    return { questions: [askAboutEncoding(bytes, guessed)], remembered };
  }

  const sheet =
    layout.encoding && !isUnicode ? readSheet(decodeAs(bytes, layout.encoding)) : guessed;
  const reading = readCsvStatement(sheet, layout, answers);
  if ('questions' in reading) return { ...reading, remembered };
  const hasAnswers = Object.values(answers).some((answer) => answer !== undefined);
  if (hasAnswers) await layouts.set(id, reading.layout);
  return { statement: { ...reading.statement, layout: id }, remembered };
}
