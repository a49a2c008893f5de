import type { Channel } from '../../protocol/channels';
import { fewAttempts, retry } from '../../support/retry';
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
  const submit = (): ReturnType<Ledger['submit']> => ledger.submit(channel, name, [argument]);
  return (await retry(submit, fewAttempts(ATTEMPTS, RETRY_MS, mayPass))).result;
}

function mayPass(error: unknown): boolean {
  return error instanceof LedgerError && error.failure !== 'rejected';
}
