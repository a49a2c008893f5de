import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020';
import addFormats from 'ajv-formats';
import { announceSkip } from './programs';

/** The schemas are IPTC's, so they are kept outside the checkout, where every clone finds them. */
const FOLDER =
  process.env.NINJS_SCHEMAS ||
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'hyperpubsub/ninjs');
const NINJS = 'ninjs-schema_3.1.json';
/** Ninjs refers to it, and does not compile without it. */
const GEOJSON = 'GeoJSON-schema.json';

export interface PublishedSchema {
  id: string;
  /** What the schema has against an item, as `path keyword`. */
  faults(item: unknown): string[];
}

function read(name: string): { $id: string } {
  return JSON.parse(readFileSync(join(FOLDER, name), 'utf8'));
}

function compile(): PublishedSchema {
  // Strict mode is about how a schema is written, which is IPTC's affair.
  const ajv = new Ajv({ allErrors: true, strict: false, schemas: [read(GEOJSON)] });
  const schema = read(NINJS);
  const validate = addFormats(ajv).compile(schema);
  return {
    id: schema.$id,
    faults(item) {
      validate(JSON.parse(JSON.stringify(item)));
      return (validate.errors ?? []).map((error) =>
        `${error.instancePath} ${error.keyword}`.trim(),
      );
    },
  };
}

/** Like `describe`. Without the schemas, `body` is not called and the skip is announced. */
export function describeWithNinjsSchema(
  name: string,
  body: (schema: PublishedSchema) => void,
): void {
  const missing = [NINJS, GEOJSON].filter((file) => !existsSync(join(FOLDER, file)));
  if (missing.length === 0) return describe(name, () => body(compile()));
  announceSkip(name, `${FOLDER} lacks ${missing.join(' and ')}. See docs/contributing.md.`);
  describe(name, () => test.skip('needs the published schema', () => undefined));
}
