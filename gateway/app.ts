import express, { type Express } from 'express';
import helmet from 'helmet';
import type { Logger } from 'pino';
import { accountingRoutes } from './accounting/routes';
import { accountRoutes } from './accounts/account-routes';
import { keyRoutes } from './accounts/key-routes';
import { managementRoutes } from './accounts/management-routes';
import { sessionRoutes } from './accounts/session-routes';
import { adminRoutes } from './admin/routes';
import { statusRoutes } from './admin/status-routes';
import { storeRoutes } from './admin/store-routes';
import { fileRoutes } from './assets/file-routes';
import { publishRoutes } from './assets/publish-routes';
import { readRoutes } from './assets/read-routes';
import { editRoutes } from './changes/edit-routes';
import { changeRoutes } from './changes/routes';
import { checkingRoutes } from './checking/routes';
import { DiskWatch } from './disk-watch';
import { feedRoutes } from './feed/routes';
import { subscriptionRoutes } from './feed/subscription-routes';
import { PROBE_PATHS } from './health-routes';
import { logRequests } from './http/logging';
import { mountRoutes } from './http/mount';
import { sendProblem } from './http/problem';
import type { Route } from './http/route';
import { keepToTls } from './http/tls';
import { metricsRoutes } from './metrics/routes';
import { orderRoutes } from './orders/routes';
import { requestRoutes } from './requests/routes';
import { sealedRoutes } from './sealed/routes';
import { serviceRoutes } from './service-routes';
import type { Services } from './services';
import { DATA_POLICY, servePage } from './http/serve-page';

const MARKET_ROUTES: readonly Route[] = [
  ...sessionRoutes,
  ...accountRoutes,
  ...managementRoutes,
  ...keyRoutes,
  ...publishRoutes,
  ...readRoutes,
  ...fileRoutes,
  ...changeRoutes,
  ...editRoutes,
  ...feedRoutes,
  ...subscriptionRoutes,
  ...sealedRoutes,
  ...orderRoutes,
  ...checkingRoutes,
  ...accountingRoutes,
  ...adminRoutes,
  ...statusRoutes,
  ...metricsRoutes,
  ...storeRoutes,
  ...requestRoutes,
];

export const ROUTES: readonly Route[] = [...serviceRoutes(MARKET_ROUTES), ...MARKET_ROUTES];

export function createApp(services: Services, log: Logger): Express {
  const app = express();
  app.locals.diskWatch = new DiskWatch(services, log);
  return app
    .use(logRequests(log))
    .use(services.metrics.countRequests())
    .use(helmet({ contentSecurityPolicy: DATA_POLICY, strictTransportSecurity: false }))
    .use(keepToTls())
    .use((req, res, next) => {
      // Replies are for one caller, and a cache must ask again before it reuses one.
      res.set('Cache-Control', 'private, no-cache');
      if (!PROBE_PATHS.includes(req.path)) services.rateLimits.count('address', req.ip ?? '');
      next();
    })
    .use(servePage())
    .use(mountRoutes(ROUTES, services))
    .use(sendProblem);
}
