import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';

/**
 * Names one HTTP exchange. It is called `traceId` everywhere but in this header, so that nobody
 * takes it for the request id that makes a retry safe.
 */
export const TRACE_HEADER = 'X-Request-Id';

/** With no dots, so that no token or proof can reach the log this way. */
const WELL_FORMED = /^[\w-]{8,64}$/;

export function assignTraceId(req: IncomingMessage, res: ServerResponse): void {
  const given = req.headers['x-request-id'];
  const isUsable = typeof given === 'string' && WELL_FORMED.test(given);
  res.setHeader(TRACE_HEADER, isUsable ? given : randomUUID());
}

export function traceIdOf(res: ServerResponse): string {
  return res.getHeader(TRACE_HEADER) as string;
}
