import { accounts, keys } from '../../chaincode/clients/tables';
import { Account, FEE_ACCOUNT, FIRST_ADMIN, Key } from '../../protocol/account';
import { keyId } from '../../protocol/signing';
import { fail, failIfDifferent } from './finding';
import type { Replayed } from './replayed';
import { checkForm, checkKey, keyPart, named } from './stored';

/** Gives the number of accounts. */
export async function checkAccounts(replayed: Replayed): Promise<number> {
  const count = await replayed.each('account', accounts, (record, key) => {
    checkForm('account', Account, record);
    const { name: account, role, loginKey } = record;
    checkKey('account', accounts.at(account), key);
    if (account === FEE_ACCOUNT) fail('account', 'The fee account has an owner.', { account });
    if ((role === 'admin') !== (account === FIRST_ADMIN)) {
      fail('account', `Only ${FIRST_ADMIN} is an admin.`, { account, field: 'role', found: role });
    }
    if (loginKey !== null) named('account', replayed, keys.at(account, loginKey));
  });

  await replayed.each('account', keys, (record, key) => {
    checkForm('account', Key, record);
    const account = keyPart(key, 0);
    named('account', replayed, accounts.at(account));
    const problem = 'A key is not the one that its id was made from.';
    failIfDifferent('account', problem, keyId(record.publicKey), record.id, { account });
    checkKey('account', keys.at(account, record.id), key);
  });
  return count;
}
