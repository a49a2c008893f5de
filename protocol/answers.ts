import type { Answer, BatchItem } from './batch';
import type { Receipt } from './trade';

type Sold = { ok: true; value: { receipt: Partial<Receipt> } };

function isSold(answer: unknown): answer is Sold {
  const receipt = (answer as { value?: { receipt?: unknown } } | null)?.value?.receipt;
  return typeof receipt === 'object' && receipt !== null;
}

function withReceipt(answer: Sold, receipt: object): Answer {
  return { ...answer, value: { ...answer.value, receipt } };
}

/**
 * The result of `Apply`. Every orderer and peer stores it, so its receipts leave out what the
 * transaction holds already: a `request` that is the item itself, and `terms` that came earlier.
 */
export function writeAnswers(items: readonly unknown[], answers: readonly Answer[]): string {
  const told = new Set<string | undefined>();
  const abridged = answers.map((answer, index) => {
    if (!isSold(answer)) return answer;
    const { receipt } = answer.value;
    const request = receipt.request === items[index] ? undefined : receipt.request;
    const terms = told.has(receipt.termsHash) ? undefined : receipt.terms;
    told.add(receipt.termsHash);
    return withReceipt(answer, { ...receipt, terms, request });
  });
  return JSON.stringify(abridged);
}

/** Puts back what `writeAnswers` left out. Anything that is not a receipt passes as it is. */
export function wholeAnswers(items: readonly unknown[], answers: readonly unknown[]): unknown[] {
  const told = new Map<string | undefined, Receipt['terms'] | undefined>();
  return answers.map((answer, index) => {
    if (!isSold(answer)) return answer;
    const { receipt } = answer.value;
    const { terms = told.get(receipt.termsHash), request = items[index] } = receipt;
    told.set(receipt.termsHash, terms);
    return withReceipt(answer, { ...receipt, terms, request });
  });
}

export function readAnswers(items: readonly BatchItem[], result: string): Answer[] {
  return wholeAnswers(items, JSON.parse(result) as unknown[]) as Answer[];
}
