import { execFile } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { z } from 'zod';
import { ROUTES } from '../../gateway/app';
import { EXAMPLES } from '../../gateway/http/openapi-examples';
import type { Json } from '../support/http';
import { useGateway } from './fixture';

const market = useGateway();
let document: Json;
beforeAll(async () => void (document = (await market.call('GET', '/openapi.json')).body));

test('every operation has a tag and an id of its own', () => {
  const operations: Json[] = Object.values<object>(document.paths).flatMap(Object.values);
  const tags = document.tags.map(({ name }: Json) => [name]);
  for (const operation of operations) {
    expect(operation.operationId).toMatch(/^[a-z][A-Za-z0-9]+$/);
    expect(tags).toContainEqual(operation.tags);
  }
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(ROUTES.length);
});

test('every pattern is a bare regular expression', () => {
  const patterns: string[] = [];
  JSON.stringify(document, (key, value) => (key === 'pattern' && patterns.push(value), value));
  expect(patterns.length).toBeGreaterThan(10);
  expect(patterns.filter((pattern) => /\/[a-z]+$/.test(pattern))).toEqual([]);
  for (const pattern of patterns) expect(() => new RegExp(pattern, 'u')).not.toThrow();
});

test.each(Object.entries(EXAMPLES))('the examples of %s pass its schemas', (id, example) => {
  const route = ROUTES.find(({ operationId }) => operationId === id)!;
  const { body, reply } = example!;
  if (body) expect(route.body!.safeParse(body).error).toBeUndefined();
  if (reply) expect((route.reply as z.ZodType).parse(reply)).toEqual(reply);
  const operation = document.paths[route.path.replace(/:(\w+)/g, '{$1}')][route.method];
  expect(JSON.stringify(operation)).toContain(JSON.stringify(reply ?? body));
});

test('a client that is generated from it compiles, and buys a picture once', async () => {
  const asset = await market.publish(await market.register('photographer'));
  const cal = await market.customerWith(80);
  const cwd = mkdtempSync(join(tmpdir(), 'hps-generated-'));
  const node = (...args: string[]) => promisify(execFile)(process.execPath, args, { cwd });
  try {
    symlinkSync(resolve(__dirname, '../../node_modules'), join(cwd, 'node_modules'), 'junction');
    copyFileSync(join(__dirname, 'generated-client.mts'), join(cwd, 'buy.mts'));
    writeFileSync(join(cwd, 'openapi.json'), JSON.stringify(document));
    await node('node_modules/openapi-typescript/bin/cli.js', 'openapi.json', '-o', 'api.mts');
    const strictly = ['--strict', '--skipLibCheck', '--module', 'node16', '--target', 'es2023'];
    await node('node_modules/typescript/bin/tsc', ...strictly, 'buy.mts');

    const buy = `import('./buy.mjs').then(({ buy }) => buy(...process.argv.slice(1)))`;
    const { stdout } = await node('-e', buy, market.url, cal.token);
    expect(JSON.parse(stdout)).toEqual({ statuses: [201, 201], balance: 30, bytes: asset.bytes });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
});
