import type { Asset } from '../protocol/asset';
import { ReceiptCheckBody, type ReceiptEvidence } from '../protocol/http/checking';
import { parse } from '../protocol/parse';
import { fieldFault, orderFault, orderIn, signatureFault } from '../protocol/signed-order';
import type { ReceiptFault } from '../protocol/signed-order';
import { Receipt } from '../protocol/trade';
import { type Connection, jsonPost } from './connection';
import { readReply } from './exchange';
import { isNotFound } from './problems';

export interface GenuineReceipt {
  genuine: true;
  /** Whether the licence stands now. */
  stands: boolean;
  /** `killed` is for a licence that was not refunded, or not yet in full. */
  standing: Receipt['status'];
  /** As the ledger has it. */
  receipt: Receipt;
  /** Revoking a key does not undo what it signed before. */
  keyRevokedAt: string | null;
  /** As it is now. */
  asset: Asset;
}

export interface FalseReceipt extends ReceiptFault {
  genuine: false;
  stands: false;
  id: string | null;
}

export type ReceiptVerdict = GenuineReceipt | FalseReceipt;

/** The signature and all that it covers are checked here. The gateway is believed for the rest. */
export async function verifyReceipt(
  connection: Connection,
  given: unknown,
): Promise<ReceiptVerdict> {
  const claimedId = (given as { id?: unknown } | null | undefined)?.id;
  const id = typeof claimedId === 'string' ? claimedId : null;
  const refuted = (fault: ReceiptFault): FalseReceipt => ({
    genuine: false,
    stands: false,
    id,
    ...fault,
  });

  const form = parse(Receipt, given, 'it');
  if (!form.ok) {
    const field = String(Receipt.safeParse(given).error?.issues[0]?.path[0] ?? '');
    return refuted({ field, problem: `This is not a whole receipt: ${form.refusal.detail}` });
  }
  // Not the parsed copy, which has lost any field that somebody added.
  const claimed = given as Receipt;
  if (!ReceiptCheckBody.shape.request.safeParse(claimed.request).success) {
    return refuted({ field: 'request', problem: 'It is too long to be a signed order.' });
  }
  const { network, evidence } = await ask(connection, claimed);
  const order = orderIn(claimed, network);
  if ('problem' in order) return refuted(order);
  const unsigned = orderFault(claimed, order);
  if (unsigned) return refuted(unsigned);
  if (!evidence) {
    const problem = 'The ledger has no receipt with this id and this signed order.';
    return refuted({ field: 'request', problem });
  }
  const { receipt, key, asset } = evidence;
  const fault = signatureFault(order, key.publicKey) ?? ledgerFault(claimed, receipt);
  if (fault) return refuted(fault);

  const isKilled = asset.status === 'killed' && receipt.status !== 'refunded';
  const standing = isKilled ? 'killed' : receipt.status;
  const stands = standing === 'active';
  return { genuine: true, stands, standing, receipt, keyRevokedAt: key.revokedAt, asset };
}

async function ask(
  connection: Connection,
  { id, request }: Receipt,
): Promise<{ network: string; evidence?: ReceiptEvidence }> {
  let network = '';
  try {
    const evidence = await connection.withProof({
      request: (market) => {
        ({ network } = market);
        return jsonPost('/v1/licences/check', { id, request });
      },
      read: readReply<ReceiptEvidence>,
    });
    return { network, evidence };
  } catch (error) {
    if (isNotFound(error)) return { network };
    throw error;
  }
}

function ledgerFault(claimed: Receipt, recorded: Receipt): ReceiptFault | undefined {
  const names = Object.keys(claimed) as (keyof Receipt)[];
  const due = Object.fromEntries(names.map((name) => [name, recorded[name] ?? null]));
  // A copy may have been saved before its licence ended, but never the other way round.
  if (claimed.status === 'active' || recorded.status !== 'active') delete due.status;
  // Likewise while more of its refund was owed.
  const { refund } = claimed;
  if (refund && recorded.refund && refund.paid <= recorded.refund.paid) {
    due.refund = { paid: refund.paid, owed: recorded.price - refund.paid };
  }
  return fieldFault('The receipt is not the one that the ledger has.', due, claimed);
}
