import { randomBytes } from 'node:crypto';
import { type AccountRecord, accounts, toAccount } from '../../chaincode/clients/tables';
import type { Profile } from '../../protocol/account';
import { labelledHash, shortId } from '../../protocol/hashing';
import type { PublicAccount } from '../../protocol/http/replies';
import { RefusalError } from '../../protocol/refusals';
import type { Services } from '../services';
import { getJson, putJson } from '../../store/json-records';
import { type Records, unlessDamaged } from '../../store/object-store';

/** Once the salt is erased with the text, the ledger's hash cannot confirm a guess at it. */
interface SaltedProfile {
  salt: string;
  profile: Profile;
}

const recordName = (account: string, hash: string): string =>
  `profiles/${shortId('account', account)}/${hash}`;

/** Stores a profile and gives its hash, which a `profile.set` request then puts on the ledger. */
export async function stageProfile(
  store: Pick<Records, 'putRecord'>,
  account: string,
  profile: Profile,
): Promise<string> {
  const salted: SaltedProfile = { salt: randomBytes(16).toString('base64url'), profile };
  const hash = labelledHash('profile', salted);
  await putJson(store, recordName(account, hash), salted);
  return hash;
}

export async function readProfile(
  store: Records,
  account: string,
  hash: string | null,
): Promise<Profile | null> {
  if (hash === null) return null;
  const salted = await unlessDamaged(getJson<SaltedProfile>(store, recordName(account, hash)));
  return salted && labelledHash('profile', salted) === hash ? salted.profile : null;
}

export async function publicAccount(store: Records, record: AccountRecord): Promise<PublicAccount> {
  return {
    ...toAccount(record),
    profile: await readProfile(store, record.name, record.profileHash),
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
    await services.store.deleteRecord(recordName(name, hash));
  }
  return publicAccount(services.store, account);
}
