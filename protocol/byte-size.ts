const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

/** Reads `500GiB`, `1.5 TB` or `4096`. Units with an `i` are powers of 1024, the others of 1000. */
export function parseByteSize(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?) ?(?:([kmgtp])(i?)b|b?)$/.exec(text.trim().toLowerCase());
  if (!match) return undefined;
  const [, amount, prefix, binary] = match;
  const power = prefix === undefined ? 0 : 'kmgtp'.indexOf(prefix) + 1;
  const bytes = Math.floor(Number(amount) * (binary ? 1024 : 1000) ** power);
  return Number.isSafeInteger(bytes) ? bytes : undefined;
}

export function formatByteSize(bytes: number): string {
  let power = 0;
  while (power < UNITS.length - 1 && bytes >= 1024 ** (power + 1)) power++;
  return `${Number((bytes / 1024 ** power).toFixed(2))} ${UNITS[power]}`;
}
