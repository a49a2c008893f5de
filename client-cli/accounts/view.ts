import type { Dependents, Key } from '../../protocol/account';
import { plural } from '../../protocol/text';
import type { Line } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';

const ORIGINS = {
  registration: 'registering',
  password: 'the password',
  reset: "an admin's reset",
};

export function granter({ origin, grantedBy }: Key): string {
  return origin === 'key' ? (grantedBy ?? '') : ORIGINS[origin];
}

const keyLine = ({ id, label, scopes }: Key): Line =>
  `  ${id}  ${oneLine(label)} (${scopes.join(', ')})`;

export function dependentLines({ keys, password }: Dependents): Line[] {
  if (keys.length === 0 && !password) return [];
  return [
    { text: 'These were got through that key, and end with it:', style: 'caution' },
    ...(password ? ['  the password'] : []),
    ...keys.map(keyLine),
  ];
}

export function stayingLines(tokens: Key[]): Line[] {
  if (tokens.length === 0) return ['No named token can act for the account.'];
  return [
    `${plural(tokens.length, 'named token')} can still act for the account:`,
    ...tokens.map(keyLine),
    'To end one: hyperpubsub keys revoke KEY',
  ];
}
