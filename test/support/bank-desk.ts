import { readBankFile } from '../../gateway/bank-files/bank-file';
import type { Layout } from '../../gateway/bank-files/csv-statement';
import { review } from '../../gateway/bank-files/review';
import type { BankAnswers, ReviewedPayment } from '../../protocol/http/bank-files';
import type { ListedMint } from '../../protocol/http/replies';
import type { DatedCoin } from '../../protocol/money';
import { paymentCode } from '../../protocol/payment-code';

const network = 'n'.repeat(20);
export const [CAL, DAN] = ['cal', 'dan'].map((name) => paymentCode(network, name));
export const IBANS = [
  'DE89370400440532013000',
  'NL91ABNA0417164300',
  'FR1420041010050500013M02606',
];

/** A market as far as reading bank files needs one: accounts, mints and remembered answers. */
export function bankDesk(coinHistory: DatedCoin[] = []) {
  const layouts = new Map<string, string>();
  const mints: ListedMint[] = [];
  const store = {
    get: async (id: string): Promise<Layout> => JSON.parse(layouts.get(id) ?? 'null') ?? undefined,
    set: async (id: string, layout: Layout) => void layouts.set(id, JSON.stringify(layout)),
  };

  async function read(file: string | Buffer, answers: BankAnswers = {}) {
    const found = await readBankFile(Buffer.from(file), answers, store);
    if ('questions' in found)
      return { questions: found.questions, payments: [], passedOver: [], remarks: [] };
    const market = { network, accounts: ['cal', 'dan', 'zoë'], mints, coinHistory };
    return { ...found.statement, questions: [], payments: review(found.statement, market) };
  }

  function mint(
    { account, amount, reference, payment }: Partial<ReviewedPayment>,
    mintedAt = '2027-03-01T00:00:00.000Z',
  ) {
    const number = mints.length + 1;
    mints.push({
      id: `mint-${number}`,
      number,
      account,
      amount,
      reference,
      payment,
      mintedBy: 'admin',
      mintedAt,
      reversal: null,
    });
  }

  /** Mints what needs no decision, and gives each payment's status before that. */
  async function run(file: string | Buffer, answers?: BankAnswers) {
    const { questions, payments } = await read(file, answers);
    if (questions.length > 0) throw new Error(questions[0].question);
    for (const payment of payments) if (payment.status === 'to_mint') mint(payment);
    return payments.map(({ status }) => status);
  }
  return { read, mint, run, mints };
}

export function camt(...entries: string[]): string {
  return `<?xml version="1.0"?><c:Document xmlns:c="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><c:BkToCstmrStmt><c:Stmt>${entries.join('')}</c:Stmt></c:BkToCstmrStmt></c:Document>`;
}

export function camtEntry(
  amount: string,
  details: string[],
  { way = 'CRDT', status = 'BOOK', day = '2026-12-01', more = '' } = {},
): string {
  const each = details.map((one) => `<TxDtls>${one}</TxDtls>`).join('');
  return `<Ntry><Amt Ccy="EUR">${amount}</Amt><CdtDbtInd>${way}</CdtDbtInd>${more}<Sts><Cd>${status}</Cd></Sts><BookgDt><Dt>${day}</Dt></BookgDt><NtryDtls>${each}</NtryDtls></Ntry>`;
}

export const saying = (text: string) => `<RmtInf><Ustrd>${text}</Ustrd></RmtInf>`;
