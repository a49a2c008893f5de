import { StoreHealth } from '../../protocol/http/store';
import { ledgerStatus } from '../admin/ledger-status';
import { ADMINS } from '../auth/caller';
import { route } from '../http/route';
import type { Services } from '../services';
import { VERSION } from '../version';

const PROMETHEUS_TEXT = 'text/plain; version=0.0.4; charset=utf-8';

async function scrape(services: Services): Promise<string> {
  const { metrics, reader, store } = services;
  const [shown, ledger] = await Promise.all([metrics.instruments(), ledgerStatus(reader)]);
  shown.info.set({ version: VERSION, ledger: services.ledgerKind }, 1);
  shown.connections.set(metrics.openConnections());
  shown.liveReaders.set(services.liveReaders.count);
  shown.uploads.set(services.uploadSlots.count);
  // What a silent channel holds is unknown, which neither 0 nor the last figure would say.
  shown.feedHead.set(ledger.feedHead ?? NaN);
  shown.relayLag.set({ relay: 'mints' }, ledger.uncreditedMints ?? NaN);
  shown.relayLag.set({ relay: 'refunds' }, ledger.unrefundedKills ?? NaN);
  for (const { name, status } of ledger.channels) {
    shown.channelUp.set({ channel: name }, Number(status === 'up'));
  }
  for (const { role, status } of store.health()) {
    for (const state of StoreHealth.shape.status.options) {
      shown.storeState.set({ role, state }, Number(state === status));
    }
  }
  return shown.text();
}

export const metricsRoutes = [
  route({
    operationId: 'getMetrics',
    method: 'get',
    path: '/metrics',
    summary: "This gateway's metrics for Prometheus, for admins",
    description:
      'Give the scraper a token with no other scope. No label holds what a caller wrote. A ' +
      'figure is NaN while a channel that it needs is down.',
    access: { ...ADMINS, scope: 'monitor' },
    reply: 'text/plain',
    async handle({ services, res }) {
      const text = await scrape(services);
      res.set('Content-Type', PROMETHEUS_TEXT).end(text);
      return undefined;
    },
  }),
];
