import { itemAt } from './names';
import type { Settle } from './refill';
import type { Replica } from './replica';
import { OWED, type ReplicaSet } from './replica-set';

const NOTES_AT_ONCE = 8;

/**
 * Makes the copies that either store notes as owed, whichever gateway wrote the note. Gateways may
 * do this at the same time, since a repair can be repeated. Says whether every note was settled.
 */
export async function catchUp(
  replicas: ReplicaSet,
  settle: Settle,
  signal: AbortSignal,
): Promise<boolean> {
  let isSettled = true;
  for (const holder of replicas.all) {
    let after = '';
    while (!signal.aborted && replicas.up.length === replicas.all.length) {
      const notes = await holder.use((backend) => backend.list(OWED, after, NOTES_AT_ONCE));
      if (notes.length === 0) break;
      const settled = await Promise.all(
        notes.map((note) => settleNote(holder, note, settle).catch(() => false)),
      );
      isSettled &&= settled.every(Boolean);
      // A store that takes none of these is full or read-only, and would take none of the rest.
      if (!settled.includes(true)) break;
      after = notes.at(-1) ?? after;
    }
  }
  return isSettled;
}

async function settleNote(holder: Replica, note: string, settle: Settle): Promise<boolean> {
  const key = await holder.use((backend) => backend.read(note));
  const item = key && itemAt(key.toString());
  if (item && !(await settle(item))) return false;
  await holder.use((backend) => backend.remove(note));
  return true;
}
