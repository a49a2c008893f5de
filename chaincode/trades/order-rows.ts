// The rows that every order writes, and their stored forms. Fabric's work follows their bytes, so
// each leaves out its members' names, and whatever its key or its signed order says.
import type { StatementRow } from '../../protocol/accounting';
import { payloadOf } from '../../protocol/jws';
import {
  inputOf,
  type PackedOrder,
  packHash,
  packOrder,
  unpackHash,
  unpackOrder,
  withoutTrailingNulls,
} from '../../protocol/packed-order';
import type { RequestBody, SignedRequest } from '../../protocol/request';
import type { Receipt } from '../../protocol/trade';
import { lastPart, type StoredForm } from '../runtime/table';

export interface InboxEntry {
  coins: number;
  /** The serial of the last statement row that waits here for its posting, if any does. */
  lastRow?: number;
}

/** An account's statement rows from one transaction, as a range of their serials. */
export interface Posting {
  /** The transaction's time and id, with which the rows' keys begin. */
  place: string;
  first: number;
  last: number;
}

export interface Holding {
  receipt: string;
  expiresAt: string | null;
  /** The version that was first licensed. Later corrections are news to the holder. */
  since: number;
  /** As in its receipt. */
  refunded?: true;
}

/** `refunded` means that a kill has reversed the sale. Part of the price may still be a debt. */
export type ReceiptRecord = Omit<Receipt, 'terms' | 'status' | 'refund'> & { refunded?: true };

/** As much of a sale's row as totals need. The rest is in the receipt that is its `source`. */
export type SaleRow = Pick<StatementRow, 'type' | 'at' | 'amount' | 'fee' | 'net' | 'source'>;

type Packing<T> = StoredForm<T>['packing'];

type PackedReceipt = [
  order: PackedOrder,
  transaction: string,
  issuedAtMs: number,
  photographer: string,
  sha256: string,
  fee: number,
  expiresAt?: string | null,
  earlierLicences?: number | null,
  refunded?: true,
];

/** It was checked when it was placed. */
export function orderOf({ request, key }: ReceiptRecord): SignedRequest<'order.place'> {
  return { ...(payloadOf(request) as RequestBody<'order.place'>), keyId: key, compact: request };
}

export const receiptPacking: Packing<ReceiptRecord> = {
  pack(receipt) {
    const order = packOrder(orderOf(receipt));
    if (!order) return undefined;
    return withoutTrailingNulls<PackedReceipt>([
      order,
      packHash(receipt.transaction),
      Date.parse(receipt.issuedAt),
      receipt.photographer,
      packHash(receipt.sha256),
      receipt.fee,
      receipt.expiresAt,
      receipt.earlierLicences,
      receipt.refunded,
    ]);
  },
  unpack(packed: PackedReceipt, key) {
    const [order, transaction, issuedAtMs, photographer, sha256, fee, ...optional] = packed;
    const [expiresAt = null, earlierLicences = null, refunded] = optional;
    const [, keyId, account] = order;
    const input = inputOf(order);
    let request: string | undefined;
    return {
      id: lastPart(key),
      asset: input.asset,
      version: input.version,
      sha256: unpackHash(sha256),
      licence: input.licence,
      termsHash: input.termsHash,
      customer: account,
      key: keyId,
      photographer,
      price: input.price,
      fee,
      reference: input.reference,
      earlierLicences,
      issuedAt: new Date(issuedAtMs).toISOString(),
      expiresAt,
      transaction: unpackHash(transaction),
      // Most readers never ask for it, and it costs more than all the rest.
      get request() {
        return (request ??= unpackOrder(order));
      },
      ...(refunded && { refunded }),
    };
  },
};

/** The usual holding is only its receipt's id. */
export const holdingPacking: Packing<Holding> = {
  pack: ({ receipt, expiresAt, since, refunded }) =>
    expiresAt === null && since === 1 && !refunded ? receipt : undefined,
  unpack: (receipt: string) => ({ receipt, expiresAt: null, since: 1 }),
};

type PackedRow = [type: SaleRow['type'], amount: number, fee: number, source: string];

export const rowPacking: Packing<StatementRow | SaleRow> = {
  pack: (row) =>
    'id' in row ? undefined : ([row.type, row.amount, row.fee, row.source] satisfies PackedRow),
  unpack([type, amount, fee, source]: PackedRow, key) {
    const name = lastPart(key);
    const at = name.slice(0, name.indexOf('Z') + 1);
    return { type, at, amount, fee, net: amount + fee, source };
  },
};

export const inboxPacking: Packing<InboxEntry> = {
  pack: ({ coins, lastRow }) => withoutTrailingNulls([coins, lastRow]),
  unpack: ([coins, lastRow]: [number, number?]) => ({ coins, lastRow }),
};

export const postingPacking: Packing<Posting> = {
  pack: ({ place, first, last }) => [place, first, last],
  unpack: ([place, first, last]: [string, number, number]) => ({ place, first, last }),
};
