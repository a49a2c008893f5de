import { FEE_ACCOUNT } from '../../protocol/account';
import { requireAccount } from '../accounts/profiles';
import { type Caller, permit } from '../auth/caller';
import type { Services } from '../services';

/** Whose books a call is about: the caller's own, unless an admin names another account. */
export async function subjectOf(
  services: Services,
  caller: Caller,
  account = caller.account.name,
): Promise<string> {
  if (account !== caller.account.name) {
    permit(caller, { needs: 'admin', roles: ['admin'] });
    if (account !== FEE_ACCOUNT) await requireAccount(services, account);
  }
  await services.reader.catchUp('trades');
  return account;
}
