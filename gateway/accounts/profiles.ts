import { type AccountRecord, accounts, toAccount } from '../../chaincode/clients/tables';
import type { Profile } from '../../protocol/account';
import type { PublicAccount } from '../../protocol/http/replies';
import { RefusalError } from '../../protocol/refusals';
import type { Services } from '../services';
import type { Records } from '../../store/object-store';
import { Erasable } from './erasable';

export const profiles = new Erasable<Profile>('profile');

export async function publicAccount(store: Records, record: AccountRecord): Promise<PublicAccount> {
  return {
    ...toAccount(record),
    profile: await profiles.get(store, record.name, record.profileHash),
  };
}

export async function requireAccount({ reader }: Services, name: string): Promise<AccountRecord> {
  const account = await reader.find(accounts.at(name));
  if (account) return account;
  throw new RefusalError('unknown_account', `There is no account ${name}. Check its spelling.`);
}

/** Erases those of the named profiles that are not the account's present one, and shows that. */
export async function dropOldProfiles(
  services: Services,
  name: string,
  hashes: (string | null)[],
): Promise<PublicAccount> {
  await services.reader.catchUp('clients');
  const account = await requireAccount(services, name);
  for (const hash of hashes) {
    if (hash === null || hash === account.profileHash) continue;
    await profiles.erase(services.store, name, hash);
  }
  return publicAccount(services.store, account);
}
