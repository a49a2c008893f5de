import type { Channel } from '../../protocol/channels';

export type Check =
  | 'chain'
  | 'signature'
  | 'replay'
  | 'rewrite'
  | 'state'
  | 'account'
  | 'asset'
  | 'mint'
  | 'receipt'
  | 'money'
  | 'original'
  | 'history';

/** As much of where something is as is known. */
export interface Place {
  channel?: Channel;
  block?: number;
  transaction?: string;
  /** Counts from 1 within a transaction's batch. */
  item?: number;
  key?: string;
  account?: string;
}

export interface Finding extends Place {
  check: Check;
  problem: string;
  /** The member of the value, or of the answer, in which the two differ. */
  field?: string;
  /** `null` stands for nothing. */
  expected?: unknown;
  found?: unknown;
}

export interface Head {
  block: number;
  hash: string;
}

export interface ChannelReport extends Head {
  /** Of every key and value but `market` and `origin`, so a migration leaves it as it was. */
  stateHash: string;
  /** For a migrated channel: the old ledger's last block, and the hash of what was imported. */
  origin: (Head & { stateHash: string; rows: number }) | null;
  /** `null` if every block was replayed. */
  unreplayed: Unreplayed | null;
}

/** The transactions of an earlier format, whose rules this version does not have. */
export interface Unreplayed {
  firstBlock: number;
  lastBlock: number;
  transactions: number;
  /** Whether the report given to `against` rests on a replay of them. */
  vouched: boolean;
}

export interface ReplayCounts {
  blocks: number;
  transactions: number;
  /** Ordered, but without effect. */
  invalidTransactions: number;
  /** Requests that were answered, and so had their signature checked. */
  requests: number;
  steps: number;
  stateKeys: number;
}

export interface Counts extends ReplayCounts {
  accounts: number;
  assets: number;
  versions: number;
  mints: number;
  receipts: number;
  payouts: number;
  statementRows: number;
  /** `null` if they were not asked for. */
  originals: number | null;
}

/** balances + onHold = credited − reversed − paidOut. */
export interface Coins {
  balances: number;
  onHold: number;
  credited: number;
  reversed: number;
  paidOut: number;
  /** Minted, and still to be relayed. */
  uncredited: number;
  /** Refunds that sellers have still to pay. They are not coins. */
  owed: number;
}

/** Requests that were accepted on something that another channel had replaced well before. */
export interface StaleReads {
  count: number;
  first: (Place & { replacedAt: string }) | null;
}

export interface SoundReport {
  ok: true;
  ledger: 'embedded' | 'fabric';
  network: string;
  /** Until an upgrade has ended on all four channels, the format that it starts from. */
  format: number;
  channels: Record<Channel, ChannelReport>;
  counts: Counts;
  coins: Coins;
  staleReads: StaleReads;
}

export type AuditReport = SoundReport | { ok: false; finding: Finding };
