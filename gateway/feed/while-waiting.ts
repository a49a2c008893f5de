import { unwrap } from '../../protocol/refusals';
import type { Subscription } from '../../protocol/subscription';
import type { Call } from '../http/route';
import { Waiter } from './waiter';

/** The waiter is ended when the caller hangs up, loses its right to read, or the gateway closes. */
export async function whileWaiting<T>(
  { services, caller, res }: Call<{ scope: 'read' }, unknown, unknown, unknown>,
  subscription: Subscription | undefined,
  work: (waiter: Waiter) => Promise<T>,
): Promise<T> {
  const freeSlot = unwrap(services.readerSlots.take(caller.account.name));
  res.locals.isLive = true;
  const waiter = new Waiter();
  res.on('close', () => waiter.end());
  if (res.destroyed) waiter.end();
  const remove = services.liveReaders.add({ caller, subscription, end: waiter.end });
  try {
    return await work(waiter);
  } finally {
    remove();
    freeSlot();
  }
}
