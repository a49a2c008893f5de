import type { IncomingMessage } from 'node:http';
import type { Problem } from '../protocol/http/replies';
import { pause } from '../support/retry';
import { isOutage, pauseAfter } from './backoff';
import { type Connection, withQuery } from './connection';
import { UnreachableError } from './errors';
import { eventsOf, type ServerEvent } from './event-stream';
import { TransportError } from './exchange';
import type { FollowOptions } from './options';
import { failureIn } from './problems';
import type { Entry, Source, Step } from './reading';

/** Two heartbeats, which come every 15 s, and a little more. */
const SILENCE_MS = 35_000;
/** A stream that lasted this long was healthy, even if it had nothing to say. */
const STEADY_MS = 10_000;

interface Stream {
  gateway: string;
  reply: IncomingMessage;
}

/** From the start for ever, over as many connections and gateways as that takes. */
export async function* liveSteps<T extends Entry>(
  connection: Connection,
  source: Source,
  { signal, silenceMs = SILENCE_MS, onConnect, onOutage }: FollowOptions,
): AsyncGenerator<Step<T>, void> {
  let cursor: number | undefined;
  for (let failures = 0; !signal?.aborted; failures++) {
    let stream: Stream | undefined;
    let openedAt = Infinity;
    let outage: Error | undefined;
    try {
      if (cursor === undefined) {
        cursor = await source.start(signal);
        yield { cursor };
      }
      stream = await open(connection, source, cursor, signal);
      openedAt = performance.now();
      onConnect?.({ gateway: stream.gateway, cursor });
      for await (const event of eventsOf(stream.reply, silenceMs)) {
        const step = stepIn<T>(event);
        if (step === undefined || step.cursor <= cursor) continue;
        cursor = step.cursor;
        failures = 0;
        yield step;
        if (signal?.aborted) return;
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (stream) connection.gateways.avoid(stream.gateway);
      outage = asOutage(error, stream);
    } finally {
      stream?.reply.destroy();
    }
    if (performance.now() - openedAt > STEADY_MS) failures = 0;
    const retryInMs = pauseAfter(failures, outage);
    if (outage) onOutage?.({ error: outage, retryInMs });
    await pause(retryInMs, signal);
  }
}

function open(
  connection: Connection,
  { path, query }: Source,
  after: number,
  signal: AbortSignal | undefined,
): Promise<Stream> {
  const headers = { accept: 'text/event-stream' };
  return connection.withProof({
    signal,
    keepsReply: true,
    request: () => ({ method: 'GET', path: withQuery(path, { ...query, after }), headers }),
    read: (reply, gateway) =>
      reply.headers['content-type']?.startsWith(headers.accept)
        ? Promise.resolve({ gateway, reply })
        : Promise.reject(new TransportError('absent', 'it did not answer with a stream of events')),
  });
}

/** `undefined` for a bare heartbeat, and for kinds of event that a newer gateway may add. */
function stepIn<T extends Entry>({
  id,
  event = 'message',
  data,
}: ServerEvent): Step<T> | undefined {
  if (event === 'problem') {
    const problem: Partial<Problem> = objectIn(data);
    throw failureIn(problem, problem.status ?? 500);
  }
  if (event !== 'message' || (id ?? data) === undefined) return undefined;
  if (!/^\d{1,15}$/.test(id ?? '')) throw new TransportError('lost', 'an event has no cursor');
  const cursor = Number(id);
  return data === undefined ? { cursor } : { cursor, entry: objectIn(data) as T };
}

function objectIn(data = ''): object {
  try {
    const value: unknown = JSON.parse(data);
    if (typeof value === 'object' && value !== null) return value;
  } catch {
    // Reported below, together with JSON of the wrong shape.
  }
  throw new TransportError('lost', 'an event is not JSON');
}

/** @throws whatever trying again cannot mend. */
function asOutage(error: unknown, stream: Stream | undefined): Error {
  if (isOutage(error)) return error;
  if (!(error instanceof TransportError) || !stream) throw error;
  return new UnreachableError(`${stream.gateway}: ${error.message}`, error.isAnswer);
}
