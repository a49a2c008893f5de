import { oneLine, safeJson } from '../terminal/safe-text';

const VALUE_LENGTH = 400;

/** A value that a check found or expected. It may be anything, and anybody's. */
export function shownValue(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  return value === null ? 'nothing' : oneLine(safeJson(value), VALUE_LENGTH);
}
