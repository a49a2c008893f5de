import type { VNode } from 'preact';
import type { Account } from '../../protocol/account';
import { type Session } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { TokenButton } from '../account/token-button';
import { usePaged } from '../api/cache';
import { write } from '../api/write';
import { Field, type Values } from '../ui/form';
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
      actions={
        <>
          <SearchBox parameter="prefix" label="Find by name" maxLength={LIMITS.nameLength} />
          <Invite />
        </>
      }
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

function Invite(): VNode {
  const invite = (values: Values): Promise<Session> =>
    write('POST', '/v1/invitations', { name: values.raw('name'), role: values.raw('role') });
  return (
    <TokenButton
      label="Invite"
      title="Invite somebody"
      submit="Make account"
      make={invite}
      advice="Hand it over. Its owner chooses “Use a token” to log in, and sets a password. That ends the token."
      ifLost="The account was made, but the reply with its token was lost. Reset it to get another."
    >
      <Field label="Name of the account">
        <input name="name" required maxLength={LIMITS.nameLength} autocomplete="off" />
      </Field>
      <Field label="Role">
        <select name="role">
          <option value="customer">Buys pictures</option>
          <option value="photographer">Sells pictures</option>
        </select>
      </Field>
    </TokenButton>
  );
}
