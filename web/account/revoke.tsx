import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Dependents, Key } from '../../protocol/account';
import { useGet } from '../api/cache';
import { logOutEverywhere, me } from '../api/session';
import { write } from '../api/write';
import { Dialog, DialogButton } from '../ui/dialog';
import { Form } from '../ui/form';
import { time } from '../ui/format';
import { Loaded, toast } from '../ui/states';

function KeyItems({ keys }: { keys: Key[] }): VNode {
  return (
    <>
      {keys.map(({ id, label, createdAt }) => (
        <li key={id}>
          <bdi>{label}</bdi>, made {time(createdAt)}
        </li>
      ))}
    </>
  );
}

export function Revoke({ target }: { target: Key }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Revoke
      </button>
      {isOpen && <RevokeDialog target={target} onClose={() => setOpen(false)} />}
    </>
  );
}

/** There is nothing to confirm until she has been shown what will end. */
function RevokeDialog({ target, onClose }: { target: Key; onClose: () => void }): VNode {
  const dependents = useGet<Dependents>(`/v1/keys/${target.id}/dependents`);
  async function revoke(): Promise<void> {
    await write('DELETE', `/v1/keys/${target.id}`);
    toast('The token is revoked.');
    onClose();
  }
  return (
    <Dialog title={`Revoke “${target.label}”?`} onClose={onClose}>
      <Loaded of={dependents}>
        {({ keys, password }) => (
          <Form submit="Revoke token" isDangerous onSubmit={revoke} onCancel={onClose}>
            <p>It stops working at once, and for good.</p>
            {(keys.length > 0 || password) && (
              <div class="notice warn">
                These were got through it, and end with it:
                <ul>
                  {password && <li>Your password</li>}
                  <KeyItems keys={keys} />
                </ul>
              </div>
            )}
            {target.id === me.value?.key.id && (
              <p class="notice warn">You are logged in with it, so this logs you out.</p>
            )}
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}

export function LogOutEverywhere({ keys }: { keys: Key[] }): VNode | null {
  if (!me.value?.key.scopes.includes('all')) return null;
  const tokens = keys.filter(
    ({ origin, revokedAt, expiresAt }) =>
      origin !== 'password' && !revokedAt && (!expiresAt || Date.parse(expiresAt) > Date.now()),
  );
  return (
    <DialogButton
      label="Log out everywhere"
      title="Log out everywhere?"
      submit="End all logins"
      isDangerous
      onSubmit={logOutEverywhere}
    >
      <p>Every login that was made with your password ends, in browsers and on the command line.</p>
      {tokens.length > 0 && (
        <div>
          These named tokens keep working:
          <ul>
            <KeyItems keys={tokens} />
          </ul>
        </div>
      )}
    </DialogButton>
  );
}
