import { cpSync, existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { version as present } from '../../package.json';
import { filesHolding } from '../http/fixture';

// Each folder was made by the version that it is named after, and is never changed. Its keys and
// tokens are for that folder's own throw-away market.
const FIXTURES = resolve(__dirname, '../fixtures');
const PASSING = /hyperpubsub-index|\block$|-wal$|-shm$/;

export const { NEW_FIXTURE } = process.env;

export const fixture = (version: string, ...parts: string[]) => join(FIXTURES, version, ...parts);

export const isSince = (first: string, version: string) =>
  version.localeCompare(first, 'en', { numeric: true }) >= 0;

/** With the one that is being made, so each file must have its maker before its other tests. */
export const VERSIONS = [...new Set([...readdirSync(FIXTURES), NEW_FIXTURE || []].flat())];

/** Copies a file or folder into the new fixture, without what `leftOut` matches. */
export function keep(source: string, name: string, leftOut?: RegExp): void {
  if (NEW_FIXTURE !== present) throw new Error(`This version can only make the fixture ${present}`);
  const target = fixture(present, name);
  if (existsSync(target)) throw new Error(`${target} exists, and a fixture is never changed`);
  const filter = (file: string) =>
    ![PASSING, leftOut].some((pattern) => pattern?.test(relative(source, file)));
  cpSync(source, target, { recursive: true, filter });
  for (const local of [join(tmpdir(), 'hps-'), resolve(FIXTURES, '../..')]) {
    expect(filesHolding(fixture(present), local)).toEqual([]);
  }
}
