import type { Channel } from '../../../protocol/channels';
import { pause } from '../../../support/retry';
import type { EventPosition, LedgerEvent } from '../../ledger';
import { isUnavailable, type Target } from './peer-link';
import type { PeerPool, ActivePeer } from './peer-pool';

export type FixedPosition = Exclude<EventPosition, 'next'>;

const RECONNECT_PAUSE_MS = 100;
const HEARTBEAT_MS = 1500;
/** Comparing all peers costs a call to each, so only every so many heartbeats do. */
const HEARTBEATS_PER_SURVEY = 6;

/** The position after all that is committed now. It waits out an outage, as the stream would. */
export async function nextPosition(
  pool: PeerPool,
  channel: Channel,
  firstSurvey: Promise<void>,
  stop: AbortSignal,
): Promise<FixedPosition> {
  const heights = pool.heights[channel];
  for (let survey = firstSurvey; !(await succeeds(survey)); survey = heights.survey()) {
    await pause(RECONNECT_PAUSE_MS, stop);
    if (stop.aborted) break;
  }
  return { block: heights.floor };
}

/** Streams from whichever peer the pool uses, and picks up after the last event when that changes. */
export async function* followEvents(
  pool: PeerPool,
  channel: Channel,
  target: Target,
  from: FixedPosition,
  stop: AbortSignal,
): AsyncGenerator<LedgerEvent> {
  const stopped = (): boolean => stop.aborted;
  let position = from;

  while (!stopped()) {
    const active = pool.current;
    const connection = new AbortController();
    const disconnect = (): void => connection.abort();
    stop.addEventListener('abort', disconnect);
    active.ended.addEventListener('abort', disconnect);
    void watchPeer(pool, active, channel, connection.signal);

    try {
      const events = active.link.events(target, position.block, connection.signal);
      for await (const event of skipTo(position, events)) {
        if (stopped()) return;
        pool.heights[channel].saw(active.link, event.block + 1);
        position = { block: event.block, transaction: event.transaction };
        yield event;
      }
    } catch (error) {
      if (!isUnavailable(error)) throw error;
    } finally {
      stop.removeEventListener('abort', disconnect);
      active.ended.removeEventListener('abort', disconnect);
      disconnect();
    }

    if (stopped()) return;
    pool.leave(active);
    await pause(RECONNECT_PAUSE_MS, stop);
  }
}

async function* skipTo(
  { block, transaction }: FixedPosition,
  events: AsyncIterable<LedgerEvent>,
): AsyncGenerator<LedgerEvent> {
  let passed = transaction === undefined;
  for await (const event of events) {
    if (passed || event.block > block) yield event;
    else passed = event.transaction === transaction;
  }
}

/** A stream from a peer that is paused, or cut off from the orderers, is merely quiet. */
async function watchPeer(
  pool: PeerPool,
  active: ActivePeer,
  channel: Channel,
  done: AbortSignal,
): Promise<void> {
  for (let beat = 1; await pause(HEARTBEAT_MS, done); beat++) {
    const check =
      beat % HEARTBEATS_PER_SURVEY === 0
        ? pool.catchUp(channel)
        : pool.heights[channel].ask(active.link);
    if (!(await succeeds(check))) pool.leave(active);
  }
}

function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  );
}
