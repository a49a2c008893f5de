import { shortId } from './hashing';

/** 60 bits, so that nobody can look for a name whose code is another account's. */
const REFERENCE_LENGTH = 12;
const CODE = new RegExp(`(?=(RF\\d\\d[0-9A-Z]{${REFERENCE_LENGTH}}))`, 'g');

/** ISO 11649: `RF`, two check digits by ISO 7064's MOD 97-10, and the reference. */
export function creditorReference(reference: string): string {
  const digits = `${reference}RF00`.replace(/[A-Z]/g, (letter) => String(parseInt(letter, 36)));
  return `RF${String(98n - (BigInt(digits) % 97n)).padStart(2, '0')}${reference}`;
}

/** What a payer writes on a transfer, so that it mints for her account. */
export function paymentCode(network: string, account: string): string {
  const reference = shortId('payment-code', network, account).slice(0, REFERENCE_LENGTH);
  return creditorReference(reference.toUpperCase());
}

/** All that has a code's form, however it is spaced or cased. Banks break lines anywhere. */
export function codesIn(text: string): string[] {
  const bare = text
    .normalize('NFKC')
    .toUpperCase()
    .replace(/[^0-9A-Z]/g, '');
  return Array.from(bare.matchAll(CODE), ([, code = '']) => code);
}
