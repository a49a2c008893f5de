import { canonicalJson, shortId } from './hashing';
import { signatureHolds } from './jws';
import { isAction, readRequest, type SignedRequest } from './request';
import { keyId } from './signing';
import { hashTerms, type Receipt } from './trade';

const DAY_MS = 86_400_000;

/** One way in which a receipt is not what it should be. */
export interface ReceiptFault {
  field: string;
  problem: string;
  expected?: unknown;
  found?: unknown;
}

/** The order that a receipt carries. Its signature is still to be checked. */
export function orderIn(
  receipt: Pick<Receipt, 'request'>,
  network: string,
): SignedRequest<'order.place'> | ReceiptFault {
  const request = readRequest(receipt.request, network);
  if (request.ok && isAction(request.value, 'order.place')) return request.value;
  const why = request.ok ? `It asks for ${request.value.action}.` : request.refusal.detail;
  return { field: 'request', problem: `The receipt carries no order for this market. ${why}` };
}

export function signatureFault(order: SignedRequest, publicKey: string): ReceiptFault | undefined {
  if (keyId(publicKey) === order.keyId && signatureHolds(order.compact, publicKey))
    return undefined;
  return { field: 'request', problem: "The customer's signature does not hold." };
}

/** Holds a receipt to all that its order fixes, directly or through a hash. */
export function orderFault(
  receipt: Omit<Receipt, 'status'>,
  order: SignedRequest<'order.place'>,
): ReceiptFault | undefined {
  const { asset, version, licence, price, termsHash, reference, earlierLicences } = order.input;
  const signed = { asset, version, licence, price, termsHash, reference };
  const parties = { customer: order.account, key: order.keyId };
  const unsigned = 'The receipt does not say what the customer signed.';
  const fault = fieldFault(unsigned, { ...parties, ...signed }, receipt);
  if (fault) return fault;

  if (hashTerms(receipt.terms) !== termsHash) {
    const found = hashTerms(receipt.terms);
    const problem = 'The terms are not those whose hash the customer signed.';
    return { field: 'terms', problem, expected: termsHash, found };
  }
  if ((receipt.earlierLicences ?? 0) > (earlierLicences ?? Infinity)) {
    const found = receipt.earlierLicences;
    const problem = 'More licences were sold before this one than the customer allowed.';
    return { field: 'earlierLicences', problem, expected: earlierLicences, found };
  }
  const days = receipt.terms.durationDays;
  const derived = {
    id: shortId('receipt', receipt.transaction, order.account, order.id),
    expiresAt:
      days === null ? null : new Date(Date.parse(receipt.issuedAt) + days * DAY_MS).toISOString(),
  };
  return fieldFault('The receipt does not follow from its order and terms.', derived, receipt);
}

/** The first of `due`'s fields that the receipt has otherwise. */
export function fieldFault(
  problem: string,
  due: Partial<Receipt>,
  receipt: Partial<Receipt>,
): ReceiptFault | undefined {
  for (const [field, expected] of Object.entries(due)) {
    const found = receipt[field as keyof Receipt];
    if (found !== expected && canonicalJson(found) !== canonicalJson(expected))
      return { field, problem, expected, found };
  }
  return undefined;
}
