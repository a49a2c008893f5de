import { canonicalJson } from '../../protocol/hashing';
import type { Check, Finding, Place } from './report';

/** Ends an audit: whatever follows the first thing that is wrong may only be its consequence. */
export class FindingError extends Error {
  override readonly name = 'Wrong';

  constructor(readonly finding: Finding) {
    super(finding.problem);
  }
}

type Details = Omit<Finding, 'check' | 'problem'>;

export function fail(check: Check, problem: string, details: Details = {}): never {
  throw new FindingError({ check, problem, ...details });
}

/** Adds to a finding where it was made. What it already says of that stands. */
export function locate(error: unknown, place: Place): unknown {
  if (!(error instanceof FindingError)) return error;
  const { check, problem, ...details } = error.finding;
  return new FindingError({ check, problem, ...place, ...details });
}

export type Difference = Pick<Finding, 'field' | 'expected' | 'found'>;

const hasMembers = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** Narrows two JSON values down to the first member in which they differ. */
export function difference(expected: unknown, found: unknown): Difference | undefined {
  if (expected === found || canonicalJson(expected) === canonicalJson(found)) return undefined;
  if (hasMembers(expected) && hasMembers(found)) {
    for (const name of new Set([...Object.keys(expected), ...Object.keys(found)])) {
      const inner = difference(expected[name], found[name]);
      if (inner) return { ...inner, field: inner.field ? `${name}.${inner.field}` : name };
    }
  }
  return { expected: expected ?? null, found: found ?? null };
}

export function failIfDifferent(
  check: Check,
  problem: string,
  expected: unknown,
  found: unknown,
  place: Place = {},
): void {
  const differs = difference(expected, found);
  if (differs) fail(check, problem, { ...place, ...differs });
}

/** What a damaged ledger holds need not be JSON, and is then shown as it is. */
export function valueOf(json: string | undefined): unknown {
  try {
    return json === undefined ? undefined : JSON.parse(json);
  } catch {
    return json;
  }
}
