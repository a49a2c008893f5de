import { readdir, readFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { RequestHandler } from 'express';
import { contentSecurityPolicy } from 'helmet';

const PACKAGE = dirname(createRequire(__filename).resolve('hyperpubsub/package.json'));
const BUILT = join(PACKAGE, 'dist/web');

const API = /^\/(v1|health|metrics|openapi\.json)(\/|$)/i;
const STATIC = '/static/';

const OWN = ["'self'"];
const NONE = ["'none'"];

const pagePolicy = contentSecurityPolicy({
  useDefaults: false,
  directives: {
    defaultSrc: NONE,
    scriptSrc: OWN,
    styleSrc: OWN,
    imgSrc: [...OWN, 'blob:'],
    connectSrc: OWN,
    formAction: NONE,
    baseUri: NONE,
    frameAncestors: NONE,
    // With no policy allowed, no string can be assigned as HTML at all.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
});

/** For every other reply: whatever a browser takes it for, it runs and loads nothing. */
export const DATA_POLICY = {
  useDefaults: false,
  directives: { defaultSrc: NONE, frameAncestors: NONE, sandbox: ['allow-downloads'] },
};

type Files = Map<string, { plain: Buffer; gzipped: Buffer }>;

async function readBuilt(): Promise<Files> {
  const files: Files = new Map();
  for (const name of await readdir(BUILT)) {
    const plain = await readFile(join(BUILT, name));
    files.set(name, { plain, gzipped: await promisify(gzip)(plain, { level: 9 }) });
  }
  return files;
}

/** The page's files, and the page itself at the address of any of its views. */
export function servePage(): RequestHandler {
  let files: Files | undefined;
  return async (req, res, next) => {
    const isStatic = req.path.startsWith(STATIC);
    const isView = req.path === '/' || (req.get('Accept') ?? '').includes('text/html');
    const isRead = req.method === 'GET' || req.method === 'HEAD';
    const name = isStatic ? req.path.slice(STATIC.length) : 'index.html';
    const isWanted = isRead && !API.test(req.path) && (isStatic || isView);
    const file = isWanted && (files ??= await readBuilt()).get(name);
    if (!file) {
      next();
      return;
    }

    pagePolicy(req, res, () => undefined);
    // Their names hold a hash of their content.
    if (name !== 'index.html') res.set('Cache-Control', 'public, max-age=31536000, immutable');
    const takesGzip = req.acceptsEncodings('gzip', 'identity') === 'gzip';
    if (takesGzip) res.set('Content-Encoding', 'gzip');
    res.vary('Accept-Encoding').type(extname(name));
    res.send(takesGzip ? file.gzipped : file.plain);
  };
}
