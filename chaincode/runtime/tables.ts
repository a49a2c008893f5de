import type { Action } from '../../protocol/actions';
import { byChannel, type ChannelNames } from '../../protocol/channels';
import { KIB } from '../../protocol/limits';
import type { Outcome } from '../../protocol/refusals';
import { defineTable } from './table';

/** The version of every key and value that the four chaincodes store, and of the rules. */
export const STATE_FORMAT = 2;

/** The oldest format that the channels' migrations start from. */
export const OLDEST_FORMAT = 1;

export interface MarketRecord {
  format: number;
  network: string;
  names: ChannelNames;
  /** The MSP ids of the organisations whose clients may submit. */
  submitters: string[];
  /** There from when `format` is raised until the last migration has run. */
  upgrading?: UpgradeProgress;
}

export interface UpgradeProgress {
  /** The place in the channel's list of the migration that is under way. */
  migration: number;
  /** The key of the last row that it has visited, or '' before the first. */
  after: string;
}

/** Whether the present rules may run on a channel. */
export function isCurrent({ format, upgrading }: MarketRecord): boolean {
  return format === STATE_FORMAT && upgrading === undefined;
}

/** Where an imported channel's state came from, and how much of it has arrived. */
export interface OriginRecord {
  source: { network: string; format: number; block: number; hash: string };
  rows: number;
  lastKey: string;
}

export interface OutcomeRecord {
  action: Action;
  fingerprint: string;
  key: string;
  at: string;
  outcome: Outcome<unknown>;
}

/** What the pipeline itself keeps, on every channel. */
export const pipelineTables = byChannel((channel) => ({
  market: defineTable<MarketRecord>(channel, 'market', 8 * KIB),
  origin: defineTable<OriginRecord>(channel, 'origin', 2 * KIB),
  /**
   * By account and request id. One on `clients` can hold a whole subscription. A sale's is only the
   * id of its receipt, which has the rest.
   */
  outcomes: defineTable<OutcomeRecord | string>(
    channel,
    'outcome',
    (channel === 'clients' ? 16 : 4) * KIB,
  ),
  /** By account, request id and key: a key that may not act cannot use up the account's ids. */
  denials: defineTable<OutcomeRecord>(channel, 'denial', 2 * KIB),
}));
