import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from '../../protocol/channels';
import { type Ledger, LedgerError } from '../ledger';

const ATTEMPTS = 5;
const RETRY_MS = 500;

/** Submits a call that is safe to make twice, through conflicts and lost answers. Gives its result. */
export async function submitRepeatable(
  ledger: Ledger,
  channel: Channel,
  name: string,
  argument: string,
): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    try {
      return (await ledger.submit(channel, name, [argument])).result;
    } catch (error) {
      const mayPass = error instanceof LedgerError && error.failure !== 'rejected';
      if (!mayPass || attempt === ATTEMPTS) throw error;
      await sleep(RETRY_MS * attempt);
    }
  }
}
