import { type Ledger, LedgerError } from '../../network/ledger';
import { MarketReader, networkIdOf } from '../../network/market';
import { fingerprint, signRequest } from '../../protocol/request';
import { generateKey } from '../../protocol/signing';

/** The arguments of an `Apply` that registers an account: the simplest write with an event. */
export async function registration(ledger: Ledger, account: string): Promise<string[]> {
  const key = generateKey();
  const action = 'account.register';
  const request = signRequest(
    {
      network: await networkIdOf(ledger),
      action,
      account,
      id: 'register',
      expiresAt: new Date(Date.now() + 300_000).toISOString(),
      fingerprint: fingerprint(action, account),
      input: { role: 'customer', publicKey: key.publicKey, label: 'test', login: false },
    },
    key,
  );
  return [JSON.stringify([request.compact])];
}

export async function register(ledger: Ledger, account: string) {
  return apply(ledger, await registration(ledger, account));
}

/** Sends it again after a lost answer, as a gateway would. */
export async function apply(ledger: Ledger, args: string[]) {
  for (let tries = 1; ; tries++) {
    try {
      return await ledger.submit('clients', 'Apply', args);
    } catch (error) {
      const isFinal = !(error instanceof LedgerError) || error.failure === 'rejected';
      if (isFinal || tries === 10) throw error;
    }
  }
}

export async function hasAccount(ledger: Ledger, name: string): Promise<boolean> {
  return (await new MarketReader(ledger).query('clients', 'Account', { name })) !== undefined;
}
