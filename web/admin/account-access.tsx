import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { Account } from '../../protocol/account';
import type { Session } from '../../protocol/http/replies';
import { TokenButton } from '../account/token-button';
import { accountPath, withQuery } from '../api/read';
import { write } from '../api/write';
import { RetractAll } from '../rights/asset-actions';
import { DialogButton } from '../ui/dialog';
import { ActionButton } from '../ui/form';
import { toast } from '../ui/states';
import { Card } from '../ui/view';

interface AccessProps {
  account: Account;
}

export function AccountAccess({ account }: AccessProps): VNode {
  return (
    <Card title="Access">
      {account.role === 'admin' ? (
        <p class="muted">An admin cannot be suspended or reset.</p>
      ) : (
        <>
          <Suspension account={account} />
          <Reset account={account} />
          <Verification account={account} />
          {account.role === 'photographer' && <Pictures account={account} />}
        </>
      )}
    </Card>
  );
}

function Suspension({ account: { name, status } }: AccessProps): VNode {
  const isActive = status === 'active';
  const label = isActive ? 'Suspend' : 'Let act again';
  async function change(): Promise<void> {
    await write('PATCH', accountPath(name), { status: isActive ? 'suspended' : 'active' });
    toast(isActive ? `${name} is suspended.` : `${name} can act again.`);
  }
  return (
    <div class="admin-choice">
      <p class="muted">A suspended account can neither read nor write.</p>
      <DialogButton
        label={label}
        title={isActive ? `Suspend ${name}?` : `Let ${name} act again?`}
        submit={label}
        isDangerous={isActive}
        onSubmit={change}
      >
        <p>
          {isActive
            ? 'It is locked out at once, until you let it act again. Until then its pictures are off sale, and nothing is paid out to it.'
            : 'Its password and tokens work again.'}
        </p>
      </DialogButton>
    </div>
  );
}

function Reset({ account: { name } }: AccessProps): VNode {
  return (
    <div class="admin-choice">
      <p class="muted">A reset lets somebody back in who has lost the password and every token.</p>
      <TokenButton
        label="Reset"
        title={`Reset ${name}?`}
        submit="Reset account"
        isDangerous
        make={() => write<Session>('POST', `${accountPath(name)}/reset`, {})}
        advice={`Hand it to ${name}, who logs in with it and sets a new password. That ends the token.`}
        ifLost="The account was reset, but the reply with its token was lost. Reset it again to get another."
      >
        <p>
          Its password and all its tokens stop working, and you get one new token to hand over. Make
          sure of who is asking: that token holds the account and its coins.
        </p>
      </TokenButton>
    </div>
  );
}

function Verification({ account: { name, verified } }: AccessProps): VNode {
  return (
    <div class="admin-choice">
      <p class="muted">
        Anybody can register any name. Buyers see which ones you have made sure of.
      </p>
      <ActionButton onClick={() => write('PATCH', accountPath(name), { verified: !verified })}>
        {verified ? 'Remove verified mark' : 'Mark as verified'}
      </ActionButton>
    </div>
  );
}

function Pictures({ account: { name } }: AccessProps): VNode {
  return (
    <div class="admin-choice">
      <Link href={withQuery('/', { photographer: name })}>This account’s pictures</Link>
      <div class="row">
        <RetractAll name={name} kill={false} />
        <RetractAll name={name} kill />
      </div>
    </div>
  );
}
