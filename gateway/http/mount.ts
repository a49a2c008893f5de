import express, { type Request, type Response, Router } from 'express';
import { z } from 'zod';
import { LIMITS } from '../../protocol/limits';
import { parse } from '../../protocol/parse';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { newRequestId } from '../../protocol/request';
import { RequestId } from '../../protocol/scalars';
import { quoted } from '../../protocol/text';
import { admit, rateBucket } from '../auth/caller';
import { trackingOutcome } from '../commit/tracking-outcome';
import type { Services } from '../services';
import { readBody } from './read-body';
import { type Route, takesIdempotencyKey } from './route';

// `curl -d` labels JSON as a form unless told otherwise, so the label is not trusted.
const jsonParser = express.json({ limit: LIMITS.jsonBodyBytes, type: () => true });

const NoQuery = z.strictObject({});

/** Serves the routes, and a refusal for everything else. */
export function mountRoutes(routes: readonly Route[], services: Services): Router {
  const router = Router();
  for (const route of routes) {
    router[route.method](route.path, (req, res) => serve(route, services, req, res));
  }
  for (const path of new Set(routes.map((route) => route.path))) {
    const methods = routes.filter((route) => route.path === path).map((route) => route.method);
    const allowed = methods.join(', ').toUpperCase();
    router.all(path, (_, res) => {
      res.set('Allow', allowed);
      throw new RefusalError('method_not_allowed', `This address takes ${allowed}.`);
    });
  }
  return router.use((req) => {
    throw new RefusalError(
      'not_found',
      `There is nothing at ${quoted(req.path)}. /openapi.json lists the routes.`,
    );
  });
}

async function serve(route: Route, services: Services, req: Request, res: Response): Promise<void> {
  const caller = await admit(services, route.access, req);
  res.locals.account = caller?.account.name;

  const params = route.params && unwrap(parse(route.params, { ...req.params }, 'The address'));
  const query = unwrap(parse(route.query ?? NoQuery, { ...req.query }, 'The query'));
  const requestId = requestIdOf(route, req);
  const isForm = route.form !== undefined && Boolean(req.is('multipart'));
  if (route.body && !isForm) await readBody(jsonParser, req, res);
  // The end of a body can arrive just after it has been refused for its slowness.
  if (res.headersSent) return;
  const body = route.body && unwrap(parse(route.body, req.body, 'The body'));

  const call = { caller, params, query, body, requestId, req, res };
  // Held until the file has been inspected and stored too, since it is in the spool till then.
  const isUpload = isForm || route.takesBytes;
  const freeSlot = isUpload && caller && unwrap(services.uploadSlots.take(rateBucket(caller)));
  try {
    const reply = await trackingOutcome(services, (tracked) =>
      route.handle({ ...call, services: tracked }),
    );
    if (reply) res.status(reply.status).json(reply.body);
  } finally {
    if (freeSlot) freeSlot();
  }
}

function requestIdOf(route: Route, req: Request): string {
  const given = takesIdempotencyKey(route) ? req.get('Idempotency-Key') : undefined;
  if (given === undefined) return newRequestId();
  // The header's standard has it in quotes, and most clients leave them out.
  return unwrap(parse(RequestId, given.replace(/^"(.*)"$/, '$1'), 'Idempotency-Key'));
}
