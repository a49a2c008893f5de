import { randomUUID } from 'node:crypto';
import { maxHeaderSize, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Problem } from '../../protocol/http/replies';
import { KIB } from '../../protocol/limits';
import type { Refusal } from '../../protocol/refusals';
import { toProblem } from './problem';
import { TRACE_HEADER, traceIdOf } from './trace-id';

// Replies that are made without Express. Each ends its connection.

const LINGER_MS = 1000;

function headersFor(type: string, body: string): Record<string, string | number> {
  return {
    'Content-Type': `${type}; charset=utf-8`,
    'Content-Length': Buffer.byteLength(body),
    'Cache-Control': 'no-store',
    'X-Content-Type-Options': 'nosniff',
    Connection: 'close',
  };
}

export function sendAlive(res: ServerResponse): void {
  const body = JSON.stringify({ status: 'ok' });
  res.writeHead(200, headersFor('application/json', body)).end(body);
}

/** `isUnread` says that no route has taken the request, whose body is then thrown away. */
export function sendRefusal(res: ServerResponse, refusal: Refusal, isUnread = false): Problem {
  const problem = toProblem(refusal, traceIdOf(res));
  const body = JSON.stringify(problem);
  const retryAfter = refusal.data?.retryAfter;
  if (retryAfter !== undefined) res.setHeader('Retry-After', retryAfter);
  res.writeHead(problem.status, headersFor('application/problem+json', body)).write(body);
  if (isUnread) endWhenRead(res);
  else res.end();
  return problem;
}

/** Closing on a body that is still arriving resets the connection, and the client loses the reply. */
function endWhenRead(res: ServerResponse): void {
  const end = (): void => {
    clearTimeout(timer);
    res.end();
  };
  const timer = setTimeout(end, LINGER_MS).unref();
  res.req.once('end', end).resume();
}

/** For a connection on which no request could be read. */
export function writeRefusal(socket: Duplex, refusal: Refusal): Problem {
  const traceId = randomUUID();
  const problem = toProblem(refusal, traceId);
  const body = JSON.stringify(problem);
  const headers = { ...headersFor('application/problem+json', body), [TRACE_HEADER]: traceId };
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  socket.write([`HTTP/1.1 ${problem.status} ${problem.title}`, ...lines, '', body].join('\r\n'));
  return problem;
}

/** `undefined` if the connection itself failed, and nobody is left to tell. */
export function whyUnreadable(
  { code = '' }: NodeJS.ErrnoException,
  headersMs: number,
): Refusal | undefined {
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') {
    const detail = `A request's headers must arrive within ${headersMs / 1000} s. Nothing was done.`;
    return { code: 'too_slow', detail };
  }
  if (code === 'HPE_HEADER_OVERFLOW') {
    const detail = `A request's address and headers may take at most ${maxHeaderSize / KIB} KiB.`;
    return { code: 'too_large', detail };
  }
  if (!code.startsWith('HPE_')) return undefined;
  return { code: 'invalid_input', detail: 'This is not a well-formed HTTP request.' };
}
