import type { Outcome } from '../../protocol/refusals';

/**
 * An answer or an outcome record, with a refusal cut down to its code. A later version may word a
 * refusal better, and must still agree with the blocks of an earlier one.
 */
export function withoutWording(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if ('outcome' in value) return { ...value, outcome: withoutWording(value.outcome) };
  const code = refusalCode(value);
  return code === undefined ? value : { refused: code };
}

export function refusalCode(answer: unknown): string | undefined {
  const outcome = answer as Partial<Extract<Outcome<unknown>, { ok: false }>> | null | undefined;
  return outcome?.ok === false ? outcome.refusal?.code : undefined;
}

export function isAccepted(answer: unknown): boolean {
  return (answer as { ok?: unknown } | null | undefined)?.ok === true;
}
