import type { Response } from 'express';
import type { Refusal } from '../../protocol/refusals';
import { toProblem } from '../http/problem';
import { traceIdOf } from '../http/trace-id';
import type { Presentation } from './presentation';
import type { Listening } from './source';
import type { Waiter } from './waiter';

export const HEARTBEAT_MS = 15_000;
export const STALL_MS = 120_000;
const RECONNECT_MS = 1000;
/** A reader that stops reading holds on to one page, and to nothing else. */
const PAGE_ITEMS = 100;

interface Stream {
  res: Response;
  listening: Listening;
  waiter: Waiter;
  shown: Presentation;
  after: number;
  /** Whether `after` came from the reader, who could then resume from it unaided. */
  knowsCursor: boolean;
}

/** Sends entries as server-sent events until the waiter is ended. */
export async function streamEvents(stream: Stream): Promise<void> {
  const { res, listening, waiter, shown } = stream;
  // Before the status is sent, so that a ledger that cannot be read is an ordinary refusal.
  let page = await listening.read(stream.after, PAGE_ITEMS);
  let scanned = stream.after;
  let stalledMs = 0;
  let told = stream.knowsCursor ? scanned : undefined;

  const heartbeat = (): void => {
    if (res.writableNeedDrain) {
      stalledMs += HEARTBEAT_MS;
      if (stalledMs >= STALL_MS) waiter.end();
      return;
    }
    res.write(told === scanned ? ': heartbeat\n\n' : heartbeatAt(scanned));
    told = scanned;
  };
  res.status(200).set({
    'Content-Type': 'text/event-stream; charset=utf-8',
    'Cache-Control': 'no-store, no-transform',
    // Otherwise nginx holds events back until its buffer is full.
    'X-Accel-Buffering': 'no',
  });
  res.write(`retry: ${RECONNECT_MS}\n`);
  heartbeat();
  const timer = setInterval(heartbeat, HEARTBEAT_MS);
  res.on('drain', () => {
    stalledMs = 0;
    waiter.wake();
  });

  try {
    for (;;) {
      let hasSlept = false;
      for (const entry of page.items) {
        while (res.writableNeedDrain && (await waiter.sleep())) hasSlept = true;
        if (waiter.ended) return;
        res.write(shown.event(entry));
        scanned = told = entry.cursor;
      }
      scanned = page.cursor;
      // Sleeping for a full socket may have used up the wake-up for a new entry.
      const goesOn = page.more || hasSlept ? !waiter.ended : await waiter.sleep();
      if (!goesOn) return;
      page = await listening.read(scanned, PAGE_ITEMS);
    }
  } finally {
    clearInterval(timer);
  }
}

/**
 * Moves the place from which a reader resumes. Some clients, such as the `eventsource` package,
 * drop an id that has no data, and others skip all of an event whose name they do not know, so the
 * id is sent both ways. The name hides the event from `onmessage`, and a bare `data`, which the
 * standard reads as empty, hides it from a script that takes each `data:` line for an entry.
 */
function heartbeatAt(cursor: number): string {
  return `: heartbeat\nid: ${cursor}\n\nevent: cursor\nid: ${cursor}\ndata\n\n`;
}

export function endStream(res: Response, refusal: Refusal | undefined): void {
  const problem = refusal && toProblem(refusal, traceIdOf(res));
  // A reader that is not reading would keep its connection for as long as it liked.
  if (res.writableNeedDrain) res.destroy();
  else res.end(problem && `event: problem\ndata: ${JSON.stringify(problem)}\n\n`);
}
