import type { z } from 'zod';
import { parse } from '../../protocol/parse';
import type { Outcome } from '../../protocol/refusals';
import { ShortId, typed, wholeNumber } from '../../protocol/scalars';
import { quoted } from '../../protocol/text';
import { withoutCredentials } from '../terminal/safe-text';
import { UsageError } from './exit';

export const Limit = typed(wholeNumber(1, 1_000_000_000));

/** What is mistyped on the command line is wrong usage, and is caught before anything is sent. */
export function usable<T>(outcome: Outcome<T>): T {
  if (outcome.ok) return outcome.value;
  throw new UsageError(outcome.refusal.detail);
}

export function argument<T>(schema: z.ZodType<T>, given: unknown, name: string): T {
  // Masked before it is cut short, which could take away the @ that shows where a secret is.
  const subject = typeof given === 'string' ? `${name} ${quoted(withoutCredentials(given))}` : name;
  return usable(parse(schema, given, subject));
}

export function optional<T>(schema: z.ZodType<T>, given: unknown, name: string): T | undefined {
  return given === undefined ? undefined : argument(schema, given, name);
}

export function idArgument(given: string): string {
  return argument(ShortId, given.trim().toLowerCase(), 'ID');
}
