import type { IncomingMessage } from 'node:http';
import { ConfidentialError } from '../../confidential/errors';
import type { Page } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { SEALED_LIMITS, type SealedEntry, SELECTOR_HEADER } from '../../protocol/sealed';
import { type Connection, withQuery } from '../connection';
import { chunksOf, TransportError, readBytes, readReply } from '../exchange';
import type { Source } from './source';

export const feedPath = (id: string): string => `/v1/sealed/feeds/${id}`;

export function marketSource(connection: Connection, id: string): Source {
  const entries = `${feedPath(id)}/entries`;
  const fetchPart = <T>(
    path: string,
    read: (reply: IncomingMessage) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> => connection.withProof({ signal, request: () => ({ method: 'GET', path }), read });

  return {
    label: 'the market',
    isBroker: true,
    async list({ after, interest, waitSeconds: wait = 0, signal }) {
      const path = withQuery(entries, { after, wait, to: interest?.to, limit: LIMITS.pageItems });
      const headers = interest?.selector ? { [SELECTOR_HEADER]: interest.selector } : undefined;
      const page = await connection.withProof({
        signal,
        silenceMs: connection.gateways.silenceMs + wait * 1000,
        request: () => ({ method: 'GET', path, headers }),
        read: readReply<Page<SealedEntry, number>>,
      });
      return { ...page, items: page.items.map(({ sequence }) => sequence) };
    },
    header: (sequence, signal) =>
      fetchPart(
        `${entries}/${sequence}/header`,
        (reply) => readBytes(reply, SEALED_LIMITS.headerBytes),
        signal,
      ),
    body: (sequence, keep, signal) =>
      fetchPart(
        `${entries}/${sequence}/body`,
        (reply) =>
          keep(chunksOf(reply)).catch((error: unknown) => {
            // Another gateway may have it whole.
            throw error instanceof ConfidentialError
              ? new TransportError('damaged', error.message)
              : error;
          }),
        signal,
      ),
  };
}
