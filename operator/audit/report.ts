import type { Channel } from '../../protocol/channels';

export type Check =
  /** No block is missing, each has the hash of its content, and each names the one before. */
  | 'chain'
  /** On Fabric, orderers, endorsers and admins signed as the channel's policies then required. */
  | 'endorsement'
  /** Each answered request is signed by a key that is or was its account's. */
  | 'signature'
  /** Running each transaction again gives its answer, its writes and, for a batch, its event. */
  | 'replay'
  /** Write-once rows, such as versions, feed entries, mints and outcomes, never change. */
  | 'rewrite'
  /** The ledger's present state is the replayed one. */
  | 'state'
  /** Each key has its own id and an account. There is one admin. */
  | 'account'
  /** Versions follow one another, and the feed, offers, files, topics and kills agree with them. */
  | 'asset'
  /** Mints are numbered and add up, each credit has its mint, and a bank reference is used once. */
  | 'mint'
  /** Each is what its customer signed. Licences, exclusives, refunds and kills agree with them. */
  | 'receipt'
  /**
   * No balance is negative, wallets and statements agree with the records, and coins are conserved.
   */
  | 'money'
  /** Each copy of each file has its hash. */
  | 'original'
  /** The ledger has the blocks that an earlier report names, or was migrated from them. */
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
  /** Only on Fabric. */
  signatures?: Signatures;
}

export interface Signatures {
  endorsements: number;
  /** Whose peers had to endorse a write, oldest first. */
  policies: { afterBlock: number; endorsedBy: string }[];
  /** The root certificates of the channel's present members. */
  roots: { name: string; sha256: string }[];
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
