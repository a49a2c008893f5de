import { z } from 'zod';
import { healthRoutes } from './health-routes';
import { ok, type Route, route } from './http/route';

/** The routes that describe the gateway itself, `others` and these included. */
export function serviceRoutes(others: readonly Route[]): Route[] {
  let document: Promise<object> | undefined;
  const own: Route[] = [
    ...healthRoutes,
    ...['/openapi.json', '/v1/openapi.json'].map((path) =>
      route({
        method: 'get',
        path,
        summary: 'This document',
        access: 'public',
        reply: z.unknown(),
        async handle() {
          document ??= import('./http/openapi.js').then(({ openApiDocument }) =>
            openApiDocument([...own, ...others]),
          );
          return ok(await document);
        },
      }),
    ),
  ];
  return own;
}
