import { setTimeout as sleep } from 'node:timers/promises';

type Condition = () => unknown;

export interface Patience {
  /** It only keeps a broken run from lasting for ever. */
  limitMs?: number;
  pollMs?: number;
}

/** Whether the condition came to hold in time. */
export async function eventually(
  holds: Condition,
  { limitMs = 45_000, pollMs = 10 }: Patience = {},
): Promise<boolean> {
  // Not `Date`, which tests move.
  const deadline = performance.now() + limitMs;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await sleep(pollMs);
  }
  return true;
}

/** Waits for a condition. A failure names it by `goal`, or else by its source. */
export async function until(holds: Condition): Promise<void>;
export async function until(goal: string, holds: Condition, patience?: Patience): Promise<void>;
export async function until(goal: string | Condition, holds?: Condition, patience?: Patience) {
  if (!(await eventually(holds ?? (goal as Condition), patience))) {
    throw new Error(`Gave up waiting until ${goal}`);
  }
}
