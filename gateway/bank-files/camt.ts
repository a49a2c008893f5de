import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { isSameAmount, sumOf } from '../../protocol/money';
import { codesIn } from '../../protocol/payment-code';
import { messageOf } from '../../support/errors';
import { readAmount } from './amount';
import { readDay } from './days';
import { idIn, type Payment, type Statement, unreadable } from './statement';

type Element = XmlElement | undefined;

/** Whatever prefix and version its namespace has. */
function all(from: Element, path: string): XmlElement[] {
  return path
    .split('/')
    .reduce(
      (found, name) =>
        found.flatMap(({ children }) =>
          children.filter(
            (child): child is XmlElement =>
              child instanceof XmlElement && child.name.split(':').at(-1) === name,
          ),
        ),
      from ? [from] : [],
    );
}

const first = (from: Element, ...paths: string[]): Element =>
  paths.flatMap((path) => all(from, path))[0];
const textAt = (from: Element, ...paths: string[]): string | undefined =>
  first(from, ...paths)?.text.trim();

function amountOf(element: Element): Pick<Payment, 'amount' | 'currency' | 'fault'> {
  const reading = readAmount(element?.text.trim().replace(/^\./, '0.') ?? '', 'point');
  return { amount: undefined, ...reading, currency: element?.attributes.Ccy };
}

function entriesOf(text: string): XmlElement[] {
  let root: Element;
  try {
    root = parseXml(text.trimStart()).root ?? undefined;
  } catch (error) {
    const why =
      error instanceof RangeError ? 'It is nested too deeply' : messageOf(error).split('\n')[0];
    throw unreadable(`This XML is damaged or cut short. ${why ?? ''}.`);
  }
  // An account's report (052) and its notifications (054) have the same entries as its statement.
  const reports = [
    'BkToCstmrStmt/Stmt',
    'BkToCstmrAcctRpt/Rpt',
    'BkToCstmrDbtCdtNtfctn/Ntfctn',
  ].flatMap((path) => all(root, path));
  if (reports.length === 0)
    throw unreadable('This XML is no bank statement. Export CAMT.053 or CSV.');
  return reports.flatMap((report) => all(report, 'Ntry'));
}

const TEXTS = [
  'RltdPties/Dbtr/Nm',
  'RltdPties/Dbtr/Pty/Nm',
  'RmtInf/Ustrd',
  'RmtInf/Strd/CdtrRefInf/Ref',
  'RmtInf/Strd/AddtlRmtInf',
  'AddtlTxInf',
  'Refs/EndToEndId',
];

/** ISO 20022's bank statement. An entry may book several payments together. */
export function readCamt(text: string): Statement {
  const [payments, passedOver, days]: [Payment[], number[], string[]] = [[], [], []];
  const debits: Statement['debits'] = [];
  let row = 0;
  for (const entry of entriesOf(text)) {
    const day = readDay(
      textAt(entry, 'BookgDt/Dt', 'BookgDt/DtTm', 'ValDt/Dt', 'ValDt/DtTm')?.slice(0, 10) ?? '',
      'day-first',
    );
    if (day) days.push(day);
    const booked = amountOf(first(entry, 'Amt'));
    const details = all(entry, 'NtryDtls/TxDtls');
    const parts = details.map((one) => amountOf(first(one, 'Amt', 'AmtDtls/TxAmt/Amt')));
    const areCredits = details.every((one) => textAt(one, 'CdtDbtInd') !== 'DBIT');
    const areWhole = parts.every(
      ({ amount, currency }) => amount !== undefined && currency === booked.currency,
    );
    const addsUp =
      areCredits &&
      areWhole &&
      isSameAmount(sumOf(parts.map(({ amount }) => amount ?? '0')), booked.amount ?? '0');
    const isSplit = details.length > 1 && addsUp;
    const isReceived = textAt(entry, 'CdtDbtInd') === 'CRDT' && textAt(entry, 'Sts') === 'BOOK';

    for (const [at, own] of (isSplit ? details.map((one) => [one]) : [details]).entries()) {
      row++;
      const said = [
        ...own.flatMap((one) => TEXTS.flatMap((path) => all(one, path))),
        ...(isSplit ? [] : all(entry, 'AddtlNtryInf')),
      ];
      const content = said.flatMap((element) => idIn(element.text.trim()) ?? []);
      const [money, codes] = [
        (isSplit ? parts[at] : undefined) ?? booked,
        codesIn(content.join(' ')),
      ];
      if (textAt(entry, 'CdtDbtInd') === 'DBIT')
        debits.push({ codes, amounts: [money, ...parts].flatMap(({ amount }) => amount ?? []) });
      if (!isReceived) {
        passedOver.push(row);
        continue;
      }
      const id = idIn(textAt(own[0], 'Refs/AcctSvcrRef')) ?? idIn(textAt(entry, 'AcctSvcrRef'));
      const isReturned =
        ['true', '1'].includes(textAt(entry, 'RvslInd') ?? '') ||
        own.some((one) => first(one, 'RtrInf'));
      const doubt =
        (isReturned && 'It is a payment of your own that has come back.') ||
        (own.length > 1 && 'It books several payments, whose amounts do not add up to it.');
      payments.push({
        row,
        day,
        id,
        name: undefined,
        ...money,
        ...(!day && !id && { amount: undefined, fault: 'It has neither a date nor an id.' }),
        content,
        text: content.join(' · '),
        codes,
        doubt: doubt || undefined,
      });
    }
  }
  return {
    payments,
    passedOver,
    remarks: [],
    debits,
    days: days.sort(),
    isList: false,
    isJoined: false,
  };
}
