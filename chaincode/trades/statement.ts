import type { StatementRow } from '../../protocol/accounting';
import { shortId } from '../../protocol/hashing';
import type { Tx } from '../runtime/definition';
import { statementRows } from './tables';

type Given = Pick<StatementRow, 'type' | 'amount' | 'source'> &
  Partial<Pick<StatementRow, 'fee' | 'asset' | 'counterparty' | 'key' | 'reference'>>;

/** Every change of a balance writes one. Its key is new, so it conflicts with nothing. */
export function addRow(tx: Tx, account: string, given: Given): void {
  const { type, amount, source, fee = 0, asset = null, counterparty = null } = given;
  const { key = null, reference = null } = given;
  const serial = String(tx.nextSerial()).padStart(6, '0');
  const id = shortId('row', tx.id, serial);
  const net = amount + fee;
  const row = {
    id,
    at: tx.now,
    type,
    amount,
    fee,
    net,
    asset,
    counterparty,
    key,
    reference,
    source,
  };
  tx.state.put(statementRows.at(account, `${tx.now}:${tx.id.slice(0, 24)}:${serial}`), row);
}
