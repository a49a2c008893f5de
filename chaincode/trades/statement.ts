import { FEE_ACCOUNT } from '../../protocol/account';
import type { StatementRow } from '../../protocol/accounting';
import { shortId } from '../../protocol/hashing';
import type { Tx } from '../runtime/definition';
import type { Row, State } from '../runtime/state';
import {
  purchases,
  type ReceiptRecord,
  receipts,
  type SaleRow,
  statementRows,
  wallets,
} from './tables';
import { addToInbox, placeOf, post } from './wallet';

type Given = Pick<StatementRow, 'type' | 'amount' | 'source'> &
  Partial<Pick<StatementRow, 'fee' | 'asset' | 'counterparty' | 'key' | 'reference'>>;

const padded = (serial: number): string => String(serial).padStart(6, '0');

/** The last part of a row's key. */
export function rowName(place: string, serial: number): string {
  return `${place}:${padded(serial)}`;
}

const rowId = (transaction: string, serial: string): string => shortId('row', transaction, serial);

/** Every change of a balance writes one. */
export function addRow(tx: Tx, account: string, given: Given): void {
  const { type, amount, source, fee = 0, asset = null, counterparty = null } = given;
  const { key = null, reference = null } = given;
  const serial = tx.nextSerial();
  const id = rowId(tx.id, padded(serial));
  const sums = { amount, fee, net: amount + fee };
  const row = { id, at: tx.now, type, ...sums, asset, counterparty, key, reference, source };
  putRow(tx, account, serial, row);
}

export function addSaleRows(tx: Tx, receipt: ReceiptRecord): void {
  const { id: source, customer, photographer, price, fee: share } = receipt;
  const add = (account: string, type: SaleRow['type'], amount: number, fee = 0): string =>
    putRow(tx, account, tx.nextSerial(), {
      type,
      at: tx.now,
      amount,
      fee,
      net: amount + fee,
      source,
    });
  tx.state.put(purchases.at(customer, add(customer, 'purchase', -price)), source);
  add(photographer, 'sale', price, 0 - share);
  if (share > 0) add(FEE_ACCOUNT, 'fee', share);
}

/**
 * Gives the row's name. Its posting needs the wallet's counter. Unless the transaction changes the
 * wallet anyway, the row waits in the inbox for that, so that it conflicts with nothing.
 */
function putRow(tx: Tx, account: string, serial: number, row: StatementRow | SaleRow): string {
  const { state } = tx;
  const place = placeOf(tx);
  const name = rowName(place, serial);
  state.put(statementRows.at(account, name), row);

  const wallet = state.written(wallets.at(account));
  if (wallet) post(state, account, wallet, [{ place, first: serial, last: serial }]);
  else addToInbox(tx, account, { coins: 0, lastRow: serial });
  return name;
}

/** Rows as a statement shows them. Each comes with its key, or the last part of that. */
export async function wholeRows(
  state: State,
  rows: Readonly<Row<StatementRow | SaleRow>>[],
): Promise<StatementRow[]> {
  await state.load(rows.flatMap(([, row]) => ('id' in row ? [] : receipts.at(row.source))));
  return Promise.all(
    rows.map(async ([key, row]) =>
      'id' in row ? row : wholeSaleRow(key, row, await state.require(receipts.at(row.source))),
    ),
  );
}

export function wholeSaleRow(key: string, row: SaleRow, receipt: ReceiptRecord): StatementRow {
  const { asset, customer, photographer, transaction } = receipt;
  const isPurchase = row.type === 'purchase';
  return {
    id: rowId(transaction, key.slice(key.lastIndexOf(':') + 1)),
    ...row,
    asset,
    counterparty: row.type === 'sale' ? customer : photographer,
    key: isPurchase ? receipt.key : null,
    reference: isPurchase ? receipt.reference : null,
  };
}
