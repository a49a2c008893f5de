import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { Account } from '../../protocol/account';
import { Badge } from '../ui/view';

/** It has a wallet, but no profile or keys. Importing the name would bundle the schemas with it. */
export const FEE_ACCOUNT = 'platform';

export function AccountLink({ name }: { name: string }): VNode {
  const place = name === FEE_ACCOUNT ? '/wallet?account=' : '/admin/accounts/';
  return (
    <Link href={place + encodeURIComponent(name)}>
      <bdi>{name}</bdi>
    </Link>
  );
}

export function AccountStatus({ status }: Pick<Account, 'status'>): VNode {
  return status === 'active' ? (
    <Badge tone="good">Active</Badge>
  ) : (
    <Badge tone="bad">Suspended</Badge>
  );
}
