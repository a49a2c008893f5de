import type { IncomingMessage } from 'node:http';
import { REFUSAL_STATUS, type RefusalCode, RefusalError } from '../../protocol/refusals';
import { UnreachableError } from '../errors';
import { exchange, TransportError, type HttpRequest, readJson } from '../exchange';
import { gatewayUrl } from '../gateways';
import type { TlsOptions } from '../options';

const DEFAULT_SILENCE_MS = 30_000;

export interface Transport {
  timeoutMs?: number | undefined;
  tls?: TlsOptions | undefined;
}

export interface Waiting {
  /** How long the server may hold the request, if it has nothing yet. */
  waitSeconds?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** The other end of a `LocalServer`. It is never told who is asking. */
export class Remote {
  readonly url: string;

  constructor(
    url: string,
    private readonly transport: Transport = {},
  ) {
    this.url = gatewayUrl(url);
  }

  /** @throws UnreachableError for whatever may pass, so every request must be safe to repeat. */
  async call<T>(
    request: HttpRequest,
    read: (reply: IncomingMessage) => Promise<T>,
    { waitSeconds = 0, signal }: Waiting = {},
  ): Promise<T> {
    const { timeoutMs = DEFAULT_SILENCE_MS, tls } = this.transport;
    let reply: IncomingMessage | undefined;
    try {
      reply = await exchange(this.url, request, timeoutMs + waitSeconds * 1000, signal, tls);
      if (reply.statusCode !== 200) throw await refusalIn(reply);
      return await read(reply);
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof TransportError)) throw error;
      throw new UnreachableError(`${this.url} cannot be used: ${error.message}.`, error.isAnswer);
    } finally {
      if (reply && !reply.readableEnded) reply.destroy();
    }
  }
}

async function refusalIn(reply: IncomingMessage): Promise<Error> {
  const { code, detail }: { code?: unknown; detail?: unknown } = (await readJson(reply)) ?? {};
  const { statusCode = 0 } = reply;
  const isKnown = typeof code === 'string' && Object.hasOwn(REFUSAL_STATUS, code);
  if (isKnown && typeof detail === 'string' && statusCode < 500) {
    return new RefusalError(code as RefusalCode, detail);
  }
  const said = typeof detail === 'string' ? detail.replace(/\.$/, '') : undefined;
  return new TransportError('busy', said ?? `it answered with status ${statusCode}`, true);
}
