import {
  OpenApiGeneratorV31,
  OpenAPIRegistry,
  type ResponseConfig,
  type RouteConfig,
} from '@asteasolutions/zod-to-openapi';
import { z } from 'zod';
import { ACTIONS } from '../../protocol/actions';
import { Problem } from '../../protocol/http/replies';
import { RequestId } from '../../protocol/scalars';
import type { Access } from '../auth/caller';
import { VERSION } from '../version';
import { type Route, takesIdempotencyKey } from './route';

const File = z.string().meta({ format: 'binary' });

const EVENT_STREAM = {
  'text/event-stream': {
    schema: z
      .string()
      .describe("Each event's id is a cursor. One with no name has an item as its data"),
  },
};

const IdempotencyHeader = z.object({
  'Idempotency-Key': RequestId.optional().describe('A repeat with the same key takes effect once'),
});

export function openApiDocument(routes: readonly Route[]): object {
  const registry = new OpenAPIRegistry();
  registry.registerComponent('securitySchemes', 'bearer', {
    type: 'http',
    scheme: 'bearer',
    description: 'A token, or for reads and uploads a proof. A browser may send the login cookie.',
  });
  for (const route of routes) registry.registerPath(describe(route));
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: '3.1.0',
    info: { title: 'HyperPubSub', version: VERSION, license: { name: 'Apache-2.0' } },
  });
}

function describe(route: Route): RouteConfig {
  const content =
    typeof route.reply === 'string'
      ? { [route.reply]: { schema: File } }
      : { 'application/json': { schema: route.reply }, ...(route.streams && EVENT_STREAM) };
  const successes = Object.entries(route.statuses ?? { 200: route.summary }).map(
    ([status, description]): [string, ResponseConfig] => [status, { description, content }],
  );
  return {
    method: route.method,
    path: route.path.replace(/:(\w+)/g, '{$1}'),
    summary: route.summary,
    description: describeAccess(route.access),
    security: route.access === 'public' ? [] : [{ bearer: [] }],
    request: {
      params: route.params as z.ZodObject | undefined,
      query: route.query as z.ZodObject | undefined,
      headers: takesIdempotencyKey(route) ? IdempotencyHeader : undefined,
      body: describeBody(route),
    },
    responses: {
      ...Object.fromEntries(successes),
      default: {
        description: 'A refusal',
        content: { 'application/problem+json': { schema: Problem } },
      },
    },
  };
}

function describeBody({ body, form }: Route): NonNullable<RouteConfig['request']>['body'] {
  if (!body && !form) return undefined;
  const json = body && { 'application/json': { schema: body } };
  const multipart = form && { 'multipart/form-data': { schema: form.extend({ file: File }) } };
  return { required: true, content: { ...json, ...multipart } };
}

function describeAccess(access: Access): string {
  if (access === 'public') return 'Takes no bearer.';
  if ('scope' in access) {
    return `Takes a token or a proof${access.scope ? ` with the scope \`${access.scope}\`` : ''}.`;
  }
  const { needs, roles } = ACTIONS[access.signs];
  return `Takes a token with the scope \`${needs}\` (${roles.join(', ')}), and signs \`${access.signs}\` with it.`;
}
