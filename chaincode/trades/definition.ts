import type { Definition } from '../runtime/definition';
import { creditMints } from './credit-mints';
import { placeOrder } from './place-order';
import {
  creditedMints,
  holdings,
  inboxes,
  latestPurchases,
  purchases,
  receipts,
  sales,
  termsTexts,
  wallets,
} from './tables';
import { foldInbox } from './wallet';

export const trades: Definition<'trades'> = {
  channel: 'trades',
  tables: {
    wallets,
    inboxes,
    creditedMints,
    sales,
    holdings,
    receipts,
    termsTexts,
    purchases,
    latestPurchases,
  },
  actions: { 'order.place': placeOrder },
  steps: { 'mints.credit': creditMints, 'inbox.fold': foldInbox },
};
