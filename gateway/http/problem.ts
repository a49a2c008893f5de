import { STATUS_CODES } from 'node:http';
import type { ErrorRequestHandler, Request } from 'express';
import { ClockError } from '../../network/clock-error';
import { LedgerError } from '../../network/ledger';
import type { Problem } from '../../protocol/http/replies';
import { KIB, LIMITS } from '../../protocol/limits';
import { type Refusal, REFUSAL_STATUS, RefusalError } from '../../protocol/refusals';
import { unavailable } from '../commit/lane';
import { diskProblem, diskRefusal } from '../../support/disk-errors';
import { diskWatchOf } from '../disk-watch';
import { traceIdOf } from './trace-id';

/** A refusal that is quoted from the ledger belongs to no exchange, and has no `traceId`. */
export function toProblem({ code, detail, data }: Refusal, traceId?: string): Problem {
  const status = REFUSAL_STATUS[code];
  const title = STATUS_CODES[status] ?? '';
  return { type: 'about:blank', title, status, code, detail, ...data, traceId };
}

/** What the caller is told of a failure. The operator is told if it is the gateway's own. */
export function noteProblem(error: unknown, req: Request, traceId?: string): Problem {
  const problem = toProblem(refusalFor(error), traceId);
  const cause = error instanceof RefusalError ? error.cause : error;
  if (diskProblem(cause)) diskWatchOf(req).noteFailure(cause);
  else if (problem.status >= 500 && cause) req.log.error({ err: cause }, 'a request failed');
  return problem;
}

/** The one place where a failure becomes a reply. Nothing internal reaches the caller. */
export const sendProblem: ErrorRequestHandler = (error: unknown, req, res, next) => {
  // The client was too slow and has been dealt with. This is only its handler noticing.
  if (res.locals.code === 'too_slow') return;
  if (res.headersSent) {
    // Cutting the connection is the only way left to say that the body is not whole.
    req.log.warn({ err: error }, 'a reply was cut short');
    if (!res.destroyed) next(error);
    return;
  }
  const problem = noteProblem(error, req, traceIdOf(res));
  res.locals.code = problem.code;
  if (problem.status === 401) res.set('WWW-Authenticate', 'Bearer');
  if (typeof problem.retryAfter === 'number') res.set('Retry-After', String(problem.retryAfter));
  res.status(problem.status).type('application/problem+json').send(JSON.stringify(problem));
};

export function refusalFor(error: unknown): Refusal {
  if (error instanceof RefusalError) return error;
  const noRoom = diskRefusal(error);
  if (noRoom) return noRoom;
  if (error instanceof ClockError) return { code: 'unavailable', detail: error.message };
  if (error instanceof LedgerError) return unavailable();

  // Express and its body parser mark what they could not read with a type or a status.
  const { type, status } = (error ?? {}) as Record<string, unknown>;
  if (type === 'entity.too.large') {
    const detail = `A JSON body may take at most ${LIMITS.jsonBodyBytes / KIB} KiB.`;
    return { code: 'too_large', detail };
  }
  if (type === 'entity.parse.failed') {
    return { code: 'invalid_input', detail: 'The body must be a JSON object, and is not.' };
  }
  if (status === 415) {
    return { code: 'unsupported_media', detail: 'Send the body as JSON in UTF-8.' };
  }
  if (status === 400) {
    return { code: 'invalid_input', detail: 'The address or the body is not properly encoded.' };
  }
  return { code: 'internal', detail: "The gateway failed. Its operator's log says why." };
}
