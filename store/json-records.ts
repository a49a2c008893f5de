import type { ReadOptions, Records } from './object-store';

/** The version of every JSON record that a gateway keeps in the object store. */
const RECORD_FORMAT = 1;

export function putJson(
  store: Pick<Records, 'putRecord'>,
  name: string,
  value: object,
): Promise<void> {
  return store.putRecord(name, Buffer.from(JSON.stringify({ v: RECORD_FORMAT, ...value })));
}

export async function getJson<T>(
  store: Records,
  name: string,
  options?: ReadOptions,
): Promise<T | undefined> {
  const bytes = await store.getRecord(name, options);
  if (!bytes) return undefined;
  const { v, ...value } = JSON.parse(bytes.toString()) as { v: number };
  if (v > RECORD_FORMAT)
    throw new Error(`The record ${name} has format ${v}; upgrade this gateway`);
  return value as T;
}
