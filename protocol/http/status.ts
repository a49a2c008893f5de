import { z } from 'zod';
import { Action } from '../actions';
import { CHANNELS } from '../channels';
import { Count, Instant, RequestId, ShortId } from '../scalars';
import { Problem } from './replies';
import { StoreHealth } from './store';

export const LedgerKind = z.enum(['embedded', 'fabric']);
export type LedgerKind = z.infer<typeof LedgerKind>;

export const ChannelStatus = z.object({
  name: z.enum(CHANNELS),
  status: z.enum(['up', 'down']),
  latencyMs: Count.nullable().describe('How long an up-to-date read took'),
});
export type ChannelStatus = z.infer<typeof ChannelStatus>;

/** A figure is `null` if a channel that it needs is down. */
export const LedgerStatus = z.object({
  channels: z.array(ChannelStatus),
  feedHead: Count.nullable().describe("The feed's latest cursor"),
  mints: Count.nullable().describe("The latest mint's number"),
  uncreditedMints: Count.nullable(),
  unrefundedKills: Count.nullable(),
});
export type LedgerStatus = z.infer<typeof LedgerStatus>;

export const Status = z
  .object({
    ledger: LedgerKind,
    network: ShortId,
    ...LedgerStatus.shape,
    stores: z.array(StoreHealth),
    lostOriginals: z
      .array(ShortId)
      .nullable()
      .describe('Up to 50 assets whose original a read or a check has found to be lost'),
    liveReaders: Count.describe('Streams and long polls that are open at this gateway'),
    version: z.string(),
    uptimeSeconds: Count,
    time: Instant,
  })
  .meta({ id: 'Status' });
export type Status = z.infer<typeof Status>;

export const RequestStatus = z
  .object({
    id: RequestId,
    action: Action,
    key: ShortId,
    at: Instant,
    status: z.enum(['done', 'refused']),
    result: z.unknown().optional().describe('If done, what a repeat of it is answered with'),
    problem: Problem.optional().describe('If refused, its first answer'),
  })
  .meta({ id: 'RequestStatus' });
export type RequestStatus = z.infer<typeof RequestStatus>;
