import pLimit from 'p-limit';
import { type AccountRecord, accounts, toAccount } from '../../chaincode/clients/tables';
import type { Asset } from '../../protocol/asset';
import type { PublicAccount } from '../../protocol/http/replies';
import { RefusalError } from '../../protocol/refusals';
import { publicAccount } from '../accounts/profiles';
import type { Services } from '../services';

const PROFILES_AT_ONCE = 16;

/** Read afresh for each page and never indexed, so that an erased profile is gone at once. */
export async function photographersOf(
  { reader, store }: Services,
  assets: readonly Asset[],
): Promise<Record<string, PublicAccount>> {
  const names = [...new Set(assets.map((asset) => asset.photographer))];
  if (names.length === 0) return {};
  await reader.catchUp('clients');
  const records = await reader.read(names.map((name) => accounts.at(name)));
  const limit = pLimit(PROFILES_AT_ONCE);
  let isStoreUp = true;
  // Search needs nothing else from the object store, so it carries on without it.
  const show = async (record: AccountRecord): Promise<PublicAccount> => {
    try {
      if (isStoreUp) return await publicAccount(store, record);
    } catch (error) {
      if (!(error instanceof RefusalError && error.code === 'unavailable')) throw error;
      isStoreUp = false;
    }
    return { ...toAccount(record), profile: null };
  };
  const shown = await Promise.all(
    records.flatMap((record) => (record ? [limit(show, record)] : [])),
  );
  return Object.fromEntries(shown.map((account) => [account.name, account]));
}
