import type { StatementRow } from '../../protocol/accounting';
import { shortId } from '../../protocol/hashing';
import type { Tx } from '../runtime/definition';
import { statementRows, wallets } from './tables';
import { addToInbox, placeOf, post } from './wallet';

type Given = Pick<StatementRow, 'type' | 'amount' | 'source'> &
  Partial<Pick<StatementRow, 'fee' | 'asset' | 'counterparty' | 'key' | 'reference'>>;

const padded = (serial: number): string => String(serial).padStart(6, '0');

/** The last part of a row's key. */
export function rowName(place: string, serial: number): string {
  return `${place}:${padded(serial)}`;
}

/**
 * Every change of a balance writes one, and this gives its name. Its posting needs the wallet's
 * counter. Unless the transaction changes the wallet anyway, the row waits in the inbox for that,
 * so that it conflicts with nothing.
 */
export function addRow(tx: Tx, account: string, given: Given): string {
  const { type, amount, source, fee = 0, asset = null, counterparty = null } = given;
  const { key = null, reference = null } = given;
  const { state } = tx;
  const serial = tx.nextSerial();
  const place = placeOf(tx);
  const name = rowName(place, serial);
  state.put(statementRows.at(account, name), {
    id: shortId('row', tx.id, padded(serial)),
    at: tx.now,
    type,
    amount,
    fee,
    net: amount + fee,
    asset,
    counterparty,
    key,
    reference,
    source,
  });

  const wallet = state.written(wallets.at(account));
  if (wallet) post(state, account, wallet, [{ place, first: serial, last: serial }]);
  else addToInbox(tx, account, { coins: 0, lastRow: serial });
  return name;
}
