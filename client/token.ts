import { formatToken } from '../protocol/credentials';
import { TypedAccountName } from '../protocol/scalars';
import { generateKey } from '../protocol/signing';
import { checked } from './connection';

/**
 * Makes a new private key for an account, written as a token. It is good for nothing until
 * `register`, `login` or `addKey` puts its public half on the ledger, so save it before that.
 */
export function createToken(account: string): string {
  const name = checked(TypedAccountName, account, 'The name');
  return formatToken({ account: name, key: generateKey() });
}
