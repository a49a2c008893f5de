import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Key } from '../../protocol/account';
import type { Load } from '../api/cache';
import { me } from '../api/session';
import { number, time } from '../ui/format';
import { Loaded } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Badge, Card } from '../ui/view';
import { NewToken } from './new-token';
import { LogOutEverywhere, Revoke } from './revoke';

const isCurrent = ({ id }: Key): boolean => id === me.value?.key.id;

function ending({ revokedAt, expiresAt }: Key): string | undefined {
  if (revokedAt !== null) return 'Revoked';
  return expiresAt !== null && Date.parse(expiresAt) <= Date.now() ? 'Expired' : undefined;
}

const ORIGINS = {
  registration: 'Signing up',
  password: 'The password',
  reset: 'An admin’s reset or invitation',
};

function granter({ origin, grantedBy }: Key, all: Key[] = []): VNode | string {
  if (origin !== 'key') return ORIGINS[origin];
  const key = all.find(({ id }) => id === grantedBy);
  return key ? (
    <span>
      <bdi>{key.label}</bdi>, of {time(key.createdAt)}
    </span>
  ) : (
    ''
  );
}

export function TokensCard({ keys }: { keys: Load<Key[]> }): VNode {
  const [showsEnded, setShowsEnded] = useState(false);
  const columns: Column<Key>[] = [
    {
      title: 'Label',
      cell: (key) => (
        <span>
          <bdi>{key.label}</bdi> {isCurrent(key) && <Badge tone="good">This login</Badge>}
        </span>
      ),
    },
    { title: 'Scopes', cell: ({ scopes }) => scopes.join(', ') },
    { title: 'Granted by', cell: (key) => granter(key, keys.data) },
    { title: 'Made', cell: ({ createdAt }) => time(createdAt) },
    { title: 'Expires', cell: ({ expiresAt }) => (expiresAt ? time(expiresAt) : 'Never') },
    {
      title: 'Actions',
      kind: 'actions',
      cell(key) {
        const ended = ending(key);
        // A key that ended under version 0.1.0, or by expiry or logging out, may have left children.
        const hasChildren = keys.data?.some((one) => one.grantedBy === key.id && !ending(one));
        return (
          <>
            {ended && <Badge>{ended}</Badge>}
            {(!ended || hasChildren) && <Revoke target={key} />}
          </>
        );
      },
    },
  ];
  return (
    <Card
      title="Tokens"
      actions={
        keys.data && (
          <>
            <LogOutEverywhere keys={keys.data} />
            <NewToken />
          </>
        )
      }
    >
      <p class="muted">A token lets a program or a colleague act as you. Each login has one too.</p>
      <Loaded of={keys}>
        {(all) => {
          const live = all.filter((key) => !ending(key));
          return (
            <>
              <Table
                label="Tokens"
                columns={columns}
                rows={showsEnded ? all : live}
                keyOf={({ id }) => id}
              />
              {live.length < all.length && (
                <button
                  type="button"
                  class="link account-ended"
                  onClick={() => setShowsEnded(!showsEnded)}
                >
                  {showsEnded ? 'Hide' : 'Show'} {number(all.length - live.length)} revoked or
                  expired
                </button>
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
