import {
  OpenApiGeneratorV31,
  OpenAPIRegistry,
  type ResponseConfig,
  type RouteConfig,
} from '@asteasolutions/zod-to-openapi';
import { z } from 'zod';
import { ACTIONS } from '../../protocol/actions';
import { Problem } from '../../protocol/http/replies';
import { TUS_BYTES } from '../../protocol/tus';
import type { Access } from '../auth/caller';
import { VERSION } from '../version';
import { EXAMPLES } from './openapi-examples';
import { type Route, takesIdempotencyKey } from './route';

const File = z.string().meta({ format: 'binary' });

const CONVENTIONS = `
- Times are RFC 3339. Names, topics and words match whatever their letter case, surrounding spaces or
  Unicode form. An unknown field or parameter is refused.
- A list is \`{items, cursor, more}\`. Pass \`cursor\` as \`after\` for the next page.
- An asset, its preview and its original are of the latest version, unless \`version\` names another.
- A refusal is an RFC 9457 problem. Programs read its \`code\`, and people its \`detail\`.
- After 504 \`outcome_unknown\` a write may still take effect: send it again with the same
  \`Idempotency-Key\`. After 503 \`unavailable\` that attempt did nothing. 429 has \`Retry-After\`.
- Every reply has an \`X-Request-Id\`. Your own is kept if it is 8 to 64 of \`A-Z a-z 0-9 _ -\`.
`.trim();

// OpenAPI 3.1 could type a stream only as a string, and generated clients would mix that into the page.
const STREAM =
  "With `Accept: text/event-stream` the items come live, as server-sent events. Each event's id is a cursor, and one with no name has an item as its data.";

const IdempotencyHeader = z.object({
  'Idempotency-Key': z
    .string()
    .optional()
    .describe(
      "1 to 128 of `A-Z a-z 0-9 . _ : -`, in quotes or not. A repeat takes effect once and gets the first answer, even the ledger's refusal. Other input under the same key is `idempotency_conflict`.",
    ),
});

export function openApiDocument(routesByTag: Record<string, readonly Route[]>): object {
  const registry = new OpenAPIRegistry();
  registry.registerComponent('securitySchemes', 'bearer', {
    type: 'http',
    scheme: 'bearer',
    description:
      'A token, or for reads and uploads a proof. A browser may send the login cookie, but may write with it only from the gateway’s own origin.',
  });
  for (const [tag, routes] of Object.entries(routesByTag)) {
    for (const route of routes) registry.registerPath({ ...describe(route), tags: [tag] });
  }
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: '3.1.0',
    info: {
      title: 'HyperPubSub',
      version: VERSION,
      description: CONVENTIONS,
      license: { name: 'Apache-2.0' },
    },
    tags: Object.keys(routesByTag).map((name) => ({ name })),
  });
}

function describe(route: Route): RouteConfig {
  const content = describeReply(route);
  const successes = Object.entries(route.statuses ?? { 200: route.summary }).map(
    ([status, description]): [string, ResponseConfig] => [status, { description, content }],
  );
  return {
    operationId: route.operationId,
    method: route.method,
    path: route.path.replace(/:(\w+)/g, '{$1}'),
    summary: route.summary,
    description: [route.description, route.streams && STREAM, describeAccess(route.access)]
      .filter(Boolean)
      .join('\n\n'),
    security: route.access === 'public' ? [] : [{ bearer: [] }],
    request: {
      params: route.params as z.ZodObject | undefined,
      query: route.query as z.ZodObject | undefined,
      headers: takesIdempotencyKey(route) ? IdempotencyHeader : route.headers,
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

function describeReply({ operationId, reply }: Route): ResponseConfig['content'] {
  if (reply === null) return undefined;
  if (typeof reply === 'string') return { [reply]: { schema: File } };
  return { 'application/json': { schema: reply, example: EXAMPLES[operationId]?.reply } };
}

function describeBody({
  operationId,
  body,
  form,
  takesBytes,
  takesFile,
  headers,
}: Route): NonNullable<RouteConfig['request']>['body'] {
  if (takesBytes && headers) return { content: { [TUS_BYTES]: { schema: File } } };
  if (takesFile) return { content: { 'application/octet-stream': { schema: File } } };
  if (!body && !form) return undefined;
  const json = body && {
    'application/json': { schema: body, example: EXAMPLES[operationId]?.body },
  };
  const multipart = form && { 'multipart/form-data': { schema: form.extend({ file: File }) } };
  const required = form !== undefined || !body?.safeParse(undefined).success;
  return { required, content: { ...json, ...multipart } };
}

function describeAccess(access: Access): string {
  if (access === 'public') return 'Takes no bearer.';
  if ('scope' in access) {
    const scope = access.scope ? ` with the scope \`${access.scope}\`` : '';
    return `Takes a token or a proof${scope}${access.roles ? ` (${access.roles.join(', ')})` : ''}.`;
  }
  const { needs, roles } = ACTIONS[access.signs];
  return `Takes a token with the scope \`${needs}\` (${roles.join(', ')}), and signs \`${access.signs}\` with it.`;
}
