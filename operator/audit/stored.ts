import type { z } from 'zod';
import type { Ref } from '../../chaincode/runtime/table';
import { parse } from '../../protocol/parse';
import { Count } from '../../protocol/scalars';
import { fail, failIfDifferent } from './finding';
import type { Replayed } from './replayed';
import type { Check } from './report';

/** The part of a key at this place, counting from the one after the table's name. */
export function keyPart(key: string, index: number): string {
  return key.split('|')[index + 1] ?? '';
}

export function checkForm(check: Check, schema: z.ZodType, value: unknown): void {
  const parsed = parse(schema, value, 'it');
  if (!parsed.ok) fail(check, `A value is malformed: ${parsed.refusal.detail}`);
}

/** Readers go by the key and checks by the value, so the two must say the same. */
export function checkKey(check: Check, own: Ref<unknown>, key: string): void {
  failIfDifferent(check, "A value is stored under another's key.", own.key, key);
}

/** A value that the one being checked names. */
export function named<T>(check: Check, replayed: Replayed, ref: Ref<T>): T {
  const value = replayed.get(ref);
  if (value !== undefined) return value;
  return fail(check, `It needs ${ref.key} on ${ref.table.channel}, which is not there.`);
}

export function counter(check: Check, replayed: Replayed, ref: Ref<number>): number {
  const found = replayed.get(ref) ?? 0;
  if (Count.safeParse(found).success) return found;
  return fail(check, 'A counter is not a whole number.', { ...replayed.placeOf(ref), found });
}
