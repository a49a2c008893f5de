import http from 'node:http';
import https from 'node:https';
import type { Readable } from 'node:stream';
import type { ClientOptions } from 'minio';
import { KIB } from '../../protocol/limits';

/** A server that has received a large object is silent while it syncs it, at 20 MiB/s or better. */
const SYNCED_BYTES_PER_MS = 20 * KIB;

/** Shorter than servers keep an idle connection, so that one is seldom reused as it closes. */
const IDLE_CONNECTION_MS = 4000;

function silenceError(): Error {
  return Object.assign(new Error('The server went silent'), { code: 'ETIMEDOUT' });
}

export interface Connections {
  options: Pick<ClientOptions, 'transport' | 'transportAgent'>;
  /** Fails what is under way, and whatever comes later. */
  close(): void;
}

/** Connections that fail after `silenceMs` without progress. The client has no deadline itself. */
export function openConnections(useTls: boolean, silenceMs: number): Connections {
  const protocol = useTls ? https : http;
  const agent = new protocol.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS });
  let isClosed = false;

  function request(
    options: http.RequestOptions,
    onResponse: (response: http.IncomingMessage) => void,
  ): http.ClientRequest {
    if (isClosed) throw new Error('The store is closed');
    const sent = protocol.request({ ...options, timeout: silenceMs }, onResponse);
    const allowSync = (): void => {
      const syncMs = Math.floor(
        Number(sent.getHeader('content-length') ?? 0) / SYNCED_BYTES_PER_MS,
      );
      if (syncMs > 0) sent.setTimeout(silenceMs + syncMs);
    };
    return sent.on('timeout', () => sent.destroy(silenceError())).once('finish', allowSync);
  }

  return {
    options: { transport: { request: request as typeof http.request }, transportAgent: agent },
    close() {
      isClosed = true;
      agent.destroy();
    },
  };
}

/** Times only the waits for the server, so a reader may be as slow as it likes. */
export async function* timedChunks(response: Readable, silenceMs: number): AsyncGenerator<Buffer> {
  const watch = (): NodeJS.Timeout => setTimeout(() => response.destroy(silenceError()), silenceMs);
  let timer = watch();
  try {
    for await (const chunk of response) {
      clearTimeout(timer);
      yield chunk as Buffer;
      timer = watch();
    }
  } finally {
    clearTimeout(timer);
  }
}
