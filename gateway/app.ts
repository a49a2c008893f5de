import express, { type Express } from 'express';
import helmet from 'helmet';
import type { Logger } from 'pino';
import { z } from 'zod';
import { bankRoutes } from './accounting/bank-routes';
import { accountingRoutes } from './accounting/routes';
import { runRoutes } from './accounting/run-routes';
import { statementRoutes } from './accounting/statement-routes';
import { accountRoutes } from './accounts/account-routes';
import { keyRoutes } from './accounts/key-routes';
import { managementRoutes } from './accounts/management-routes';
import { sessionRoutes } from './accounts/session-routes';
import { adminRoutes } from './admin/routes';
import { statusRoutes } from './admin/status-routes';
import { fileRoutes } from './assets/file-routes';
import { publishRoutes } from './assets/publish-routes';
import { readRoutes } from './assets/read-routes';
import { bankFileRoutes } from './bank-files/routes';
import { cameraRoutes } from './cameras/routes';
import { editRoutes } from './changes/edit-routes';
import { changeRoutes } from './changes/routes';
import { checkingRoutes } from './checking/routes';
import { DiskWatch } from './disk-watch';
import { feedRoutes } from './feed/routes';
import { subscriptionRoutes } from './feed/subscription-routes';
import { healthRoutes, PROBE_PATHS } from './health-routes';
import { logRequests } from './http/logging';
import { mountRoutes } from './http/mount';
import { sendProblem } from './http/problem';
import { ok, type Route, route } from './http/route';
import { keepToTls } from './http/tls';
import { metricsRoutes } from './metrics/routes';
import { orderRoutes } from './orders/routes';
import { requestRoutes } from './requests/routes';
import { rightsRoutes } from './rights/routes';
import { sealedRoutes } from './sealed/routes';
import type { Services } from './services';
import { tusRoutes } from './uploads/tus-routes';
import { DATA_POLICY, servePage } from './http/serve-page';

let document: Promise<object> | undefined;

const documentAt = (path: string, operationId: string): Route =>
  route({
    operationId,
    method: 'get',
    path,
    summary: 'This document',
    access: 'public',
    reply: z.unknown(),
    async handle() {
      document ??= import('./http/openapi.js').then(({ openApiDocument }) =>
        openApiDocument(ROUTES_BY_TAG),
      );
      return ok(await document);
    },
  });

const ROUTES_BY_TAG: Record<string, readonly Route[]> = {
  accounts: [...sessionRoutes, ...accountRoutes, ...managementRoutes],
  keys: keyRoutes,
  cameras: cameraRoutes,
  tus: tusRoutes,
  assets: [...publishRoutes, ...readRoutes, ...fileRoutes],
  changes: [...changeRoutes, ...editRoutes],
  rights: rightsRoutes,
  feeds: [...feedRoutes, ...subscriptionRoutes],
  sealed: sealedRoutes,
  buying: [...orderRoutes, ...checkingRoutes],
  accounting: [...statementRoutes, ...accountingRoutes, ...bankRoutes, ...runRoutes],
  admin: [...adminRoutes, ...bankFileRoutes],
  requests: requestRoutes,
  operation: [
    ...healthRoutes,
    ...statusRoutes,
    ...metricsRoutes,
    documentAt('/openapi.json', 'getOpenApi'),
    documentAt('/v1/openapi.json', 'getOpenApiV1'),
  ],
};

export const ROUTES: readonly Route[] = Object.values(ROUTES_BY_TAG).flat();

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
