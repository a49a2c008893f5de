import type { IncomingMessage } from 'node:http';
import type { Problem } from '../protocol/http/replies';
import { answersEarlierAttempt, type Refusal, RefusalError } from '../protocol/refusals';
import { TransportError, readJson } from './exchange';

/** The gateway did not look at the request, so this says nothing about an earlier attempt. */
export class RateLimited extends RefusalError {
  constructor(
    detail: string,
    readonly waitMs: number,
  ) {
    super('rate_limited', detail, { retryAfterSeconds: waitMs / 1000 });
  }
}

/** Reads an unsuccessful reply as the market's refusal, or as a fault of this one gateway. */
export async function failureOf(reply: IncomingMessage): Promise<RefusalError | TransportError> {
  const problem: Partial<Problem> = { ...(await readJson(reply)) };
  return failureIn(problem, reply.statusCode ?? 0, Number(reply.headers['retry-after']));
}

/** The same for a problem alone, such as the one that ends a stream. */
export function failureIn(
  problem: Partial<Problem>,
  httpStatus: number,
  retryAfterSeconds = NaN,
): RefusalError | TransportError {
  const { type, title, status, code, detail, traceId, ...data } = problem;

  if (httpStatus === 429) {
    const seconds = retryAfterSeconds >= 0 ? retryAfterSeconds : 1;
    return new RateLimited(detail ?? 'Too many requests.', seconds * 1000);
  }
  if (typeof code !== 'string' || typeof detail !== 'string') {
    // A proxy's 503, unlike a gateway's, can follow a request that it had already passed on.
    const kind = httpStatus >= 500 ? 'lost' : 'absent';
    return new TransportError(
      kind,
      `it answered HTTP ${httpStatus}, and not as a HyperPubSub gateway`,
    );
  }
  if (code === 'unavailable') return new TransportError('busy', detail, true);
  if (code === 'internal' && traceId)
    return new TransportError('lost', `${detail} (traceId ${traceId})`, true);
  if (httpStatus >= 500) return new TransportError('lost', detail, true);
  const figures = Object.keys(data).length > 0 ? (data as Refusal['data']) : undefined;
  return new RefusalError(code, detail, figures);
}

export function isNoAnswer(error: unknown): error is RefusalError {
  return error instanceof RefusalError && !answersEarlierAttempt(error.code);
}

export function isNotFound(error: unknown): boolean {
  return error instanceof RefusalError && error.code === 'not_found';
}

export async function unlessNotFound<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}
