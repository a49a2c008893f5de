/** Leaves out what is `undefined`, which would otherwise overwrite a value when it is spread. */
export function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
