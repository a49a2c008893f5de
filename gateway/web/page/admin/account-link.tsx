import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { Account } from '../../../../protocol/account';
import { Badge } from '../ui/view';

export const accountPath = (name: string): string => `/v1/accounts/${encodeURIComponent(name)}`;

export function AccountLink({ name }: { name: string }): VNode {
  return (
    <Link href={`/admin/accounts/${encodeURIComponent(name)}`}>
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
