import { z } from 'zod';
import { pipelineTables } from '../chaincode/runtime/tables';
import { Health } from '../protocol/http/replies';
import { ok, type Route, route } from './http/route';
import { storeUnavailable } from './store/replica';
import { VERSION } from './version';

/** The routes that describe the gateway itself, `others` and these included. */
export function serviceRoutes(others: readonly Route[]): Route[] {
  let document: Promise<object> | undefined;
  const own: Route[] = [
    route({
      method: 'get',
      path: '/health',
      summary: 'Whether this gateway can serve',
      access: 'public',
      reply: Health,
      async handle({ services: { reader, network, store } }) {
        await reader.get(pipelineTables.trades.market.at());
        const stores = store.health();
        if (stores.every(({ status }) => status === 'down')) throw storeUnavailable();
        const status: Health['status'] = stores.every((each) => each.status === 'up')
          ? 'ok'
          : 'degraded';
        const time = new Date().toISOString();
        return ok({ status, network, time, version: VERSION, stores });
      },
    }),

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
