import type { z } from 'zod';
import { parse } from '../../protocol/parse';
import type { Outcome } from '../../protocol/refusals';
import { ShortId, typed, wholeNumber } from '../../protocol/scalars';
import { quoted } from '../../protocol/text';
import { withoutCredentials } from '../terminal/safe-text';
import { UsageError } from './exit';

export const Limit = typed(wholeNumber(1, 1_000_000_000));

/** What is mistyped on the command line is wrong usage, and is caught before anything is sent. */
function valueOrUsageError<T>(outcome: Outcome<T>): T {
  if (outcome.ok) return outcome.value;
  throw new UsageError(outcome.refusal.detail);
}

export function argument<T>(schema: z.ZodType<T>, given: unknown, name: string): T {
  // Mask first: shortening could cut off the @ by which a secret is recognised.
  const subject = typeof given === 'string' ? `${name} ${quoted(withoutCredentials(given))}` : name;
  return valueOrUsageError(parse(schema, given, subject));
}

export function optional<T>(schema: z.ZodType<T>, given: unknown, name: string): T | undefined {
  return given === undefined ? undefined : argument(schema, given, name);
}

export function idArgument(given: string): string {
  return argument(ShortId, given.trim().toLowerCase(), 'ID');
}

/** The flag that commander stores as this option: `takenAt` is `--taken-at`. */
export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** An empty host would mean every interface, and an empty folder this one. */
export function refuseEmpty(flags: object): void {
  for (const [option, value] of Object.entries(flags)) {
    if (typeof value === 'string' && value.trim() === '') {
      throw new UsageError(`${flagOf(option)} must not be empty.`);
    }
  }
}
