import { createRequire } from 'node:module';

/** The package refers to itself by name, which works from the sources and from `dist/` alike. */
export const VERSION = (
  createRequire(__filename)('hyperpubsub/package.json') as { version: string }
).version;
