import type { VNode } from 'preact';
import type { Account } from '../../protocol/account';
import { LIMITS } from '../../protocol/limits';
import { usePaged } from '../api/cache';
import { capitalised, day } from '../ui/format';
import { Empty } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Card, View } from '../ui/view';
import { AccountLink, AccountStatus } from './account-link';
import { SearchBox, useParameter } from '../ui/search-box';

const COLUMNS: Column<Account>[] = [
  { title: 'Name', cell: ({ name }) => <AccountLink name={name} /> },
  { title: 'Role', cell: ({ role }) => capitalised(role) },
  { title: 'Joined', cell: ({ createdAt }) => day(createdAt) },
  { title: 'Status', cell: ({ status }) => <AccountStatus status={status} /> },
];

export function AccountsView(): VNode {
  const prefix = useParameter('prefix');
  const accounts = usePaged<Account>('/v1/accounts', { prefix });
  return (
    <View
      title="Accounts"
      lead="Everybody on this market, by name."
      actions={<SearchBox parameter="prefix" label="Find by name" maxLength={LIMITS.nameLength} />}
    >
      <Card>
        <PagedTable
          label="Accounts"
          of={accounts}
          columns={COLUMNS}
          keyOf={({ name }) => name}
          empty={<Empty title={`No name begins with “${prefix}”.`} />}
        />
      </Card>
    </View>
  );
}
