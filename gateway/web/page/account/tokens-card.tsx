import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Key } from '../../../../protocol/account';
import { useLoad } from '../api/hooks';
import { getAll } from '../api/read';
import { me } from '../api/session';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { number, time } from '../ui/format';
import { Loaded, toast } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Badge, Card } from '../ui/view';
import { NewToken } from './new-token';

const isCurrent = ({ id }: Key): boolean => id === me.value?.key.id;

function ending({ revokedAt, expiresAt }: Key): string | undefined {
  if (revokedAt !== null) return 'Revoked';
  return expiresAt !== null && Date.parse(expiresAt) <= Date.now() ? 'Expired' : undefined;
}

/** The API lists them by id, which is no order to a person. */
async function newestFirst(): Promise<Key[]> {
  return (await getAll<Key>('/v1/keys')).sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

export function TokensCard(): VNode {
  const keys = useLoad('keys', newestFirst);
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
    { title: 'Made', cell: ({ createdAt }) => time(createdAt) },
    { title: 'Expires', cell: ({ expiresAt }) => (expiresAt ? time(expiresAt) : 'Never') },
    {
      title: 'Actions',
      kind: 'actions',
      cell(key) {
        const ended = ending(key);
        return ended ? <Badge>{ended}</Badge> : <Revoke target={key} onDone={keys.reload} />;
      },
    },
  ];
  return (
    <Card title="Tokens" actions={keys.data && <NewToken onChange={keys.reload} />}>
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

function Revoke({ target, onDone }: { target: Key; onDone: () => void }): VNode {
  async function revoke(): Promise<void> {
    await write('DELETE', `/v1/keys/${target.id}`);
    toast('The token is revoked.');
    onDone();
  }
  return (
    <DialogButton
      label="Revoke"
      title={`Revoke “${target.label}”?`}
      submit="Revoke token"
      isDangerous
      onSubmit={revoke}
    >
      <p>It stops working at once, and for good. Tokens that were made with it keep working.</p>
      {isCurrent(target) && (
        <p class="notice warn">You are logged in with it, so this logs you out.</p>
      )}
    </DialogButton>
  );
}
