import type { PaymentStatus } from './http/bank-files';

/** As the command and the page word the state of a bank file's payment. */
export const PAYMENT_LABELS: Record<PaymentStatus, string> = {
  minted: 'minted',
  to_mint: 'to mint',
  already_minted: 'already minted',
  reversed: 'reversed earlier',
  unknown_account: 'for no known account',
  other_currency: 'in another currency',
  fraction: 'not in whole coins',
  unsure: 'in doubt',
  conflict: 'in conflict',
  unreadable: 'unreadable',
};

const SETTLED: PaymentStatus[] = ['to_mint', 'minted', 'already_minted', 'reversed'];

export const needsAdmin = ({ status }: { status: PaymentStatus }): boolean =>
  !SETTLED.includes(status);
