import { pipelineTables } from '../chaincode/runtime/tables';
import type { MarketReader } from '../network/market';
import { Health, Probe } from '../protocol/http/replies';
import { RefusalError } from '../protocol/refusals';
import { ledgerStatus } from './admin/ledger-status';
import { unavailable } from './commit/lane';
import { diskRefusal } from '../support/disk-errors';
import { diskWatchOf } from './disk-watch';
import { ok, route } from './http/route';
import type { Stores } from '../store';
import { storeUnavailable } from '../store/replica';

/** They are not rate-limited, or a flood through the same proxy would get the gateway restarted. */
export const PROBE_PATHS: readonly string[] = ['/health/live', '/health/ready'];

const CANNOT_WRITE = new RefusalError(
  'unavailable',
  "The gateway cannot store data. Its operator's log says why.",
);

const asking = new WeakMap<MarketReader, Promise<boolean>>();

/** Anyone may ask, so all who ask at once share one round of the channels. */
function channelsAreUp(reader: MarketReader): Promise<boolean> {
  const answer =
    asking.get(reader) ??
    ledgerStatus(reader)
      .then(({ channels }) => channels.every(({ status }) => status === 'up'))
      .finally(() => asking.delete(reader));
  asking.set(reader, answer);
  return answer;
}

function requireStore(store: Stores): Health['status'] {
  const stores = store.health();
  if (stores.every(({ status }) => status === 'down')) throw storeUnavailable();
  return stores.every(({ status }) => status === 'up') ? 'ok' : 'degraded';
}

/** While the gateway starts or drains, the listener answers the two probes in their place. */
export const healthRoutes = [
  route({
    operationId: 'getHealth',
    method: 'get',
    path: '/health',
    summary: "Whether this gateway can serve, with the market's id and the time",
    description:
      '`degraded` unless every store is up and the disk takes writes. 503 if the ledger cannot ' +
      'be reached, every store is down, or the gateway is shutting down.',
    access: 'public',
    reply: Health,
    async handle({ services: { reader, network, store }, req }) {
      await reader.get(pipelineTables.trades.market.at());
      const stores = requireStore(store);
      const status = diskWatchOf(req).isFailing ? 'degraded' : stores;
      return ok({ status, network, time: new Date().toISOString() });
    },
  }),

  route({
    operationId: 'probeLive',
    method: 'get',
    path: '/health/live',
    summary: 'Whether the process answers, whatever the state of the ledger and the stores',
    description:
      'Restart the gateway if this fails. It answers during a start and a shutdown too, and ' +
      'counts towards no rate.',
    access: 'public',
    reply: Probe,
    handle: () => Promise.resolve(ok({ status: 'ok' as const })),
  }),

  route({
    operationId: 'probeReady',
    method: 'get',
    path: '/health/ready',
    summary:
      'Whether to send requests here: every channel is up, and the disk and a store take writes',
    description:
      '503 also during a start or a shutdown, and under a wrong clock. It counts towards no ' +
      'rate. Other requests wait for a start, and get 503 in a shutdown, which gives those ' +
      'under way 10 s.',
    access: 'public',
    reply: Probe,
    async handle({ services: { reader, store }, req }) {
      requireStore(store);
      if (!(await channelsAreUp(reader))) throw unavailable();
      await diskWatchOf(req)
        .check()
        .catch((error: unknown) => {
          throw diskRefusal(error) ?? CANNOT_WRITE;
        });
      return ok({ status: 'ok' as const });
    },
  }),
];
