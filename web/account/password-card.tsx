import type { VNode } from 'preact';
import { LIMITS } from '../../protocol/limits';
import { invalid } from '../api/refusal';
import { loadSession, me, myAccount, replaceResetToken } from '../api/session';
import { write } from '../api/write';
import { Field, Form, type Values } from '../ui/form';
import { toast } from '../ui/states';
import { Card, View } from '../ui/view';

const PASSWORD = {
  type: 'password',
  required: true,
  minLength: LIMITS.passwordMinLength,
  autocomplete: 'new-password',
} as const;

function newPassword(values: Values): string {
  const password = values.raw('password');
  if (password === values.raw('again')) return password;
  throw invalid('again', 'The two passwords differ. Type them again.');
}

function PasswordFields(): VNode {
  return (
    <>
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autocomplete="username" value={myAccount().name} />
      {me.value?.hasPassword && (
        <Field label="Present password">
          <input name="current" type="password" required autocomplete="current-password" />
        </Field>
      )}
      <div class="fields">
        <Field label="New password" hint={`At least ${LIMITS.passwordMinLength} characters.`}>
          <input name="password" {...PASSWORD} />
        </Field>
        <Field label="Type it again">
          <input name="again" {...PASSWORD} />
        </Field>
      </div>
    </>
  );
}

export function PasswordCard(): VNode {
  const key = me.value?.key;
  const maySet = key?.scopes.includes('all') && key.expiresAt === null;
  async function setPassword(values: Values): Promise<void> {
    const currentPassword = values.raw('current') || undefined;
    await write('PUT', '/v1/me/password', { password: newPassword(values), currentPassword });
    values.form.reset();
    toast('Your password is set, and your other logins have ended. The tokens below still work.');
    await loadSession();
  }
  return (
    <Card title="Password">
      {maySet ? (
        <Form submit="Set password" onSubmit={setPassword}>
          <PasswordFields />
          <p class="muted">
            Your other logins end. Named tokens keep working, so revoke any that may have leaked.
          </p>
        </Form>
      ) : (
        <p class="muted">
          To set a password, log in with the present one, or with a token that may do everything and
          never expires.
        </p>
      )}
    </Card>
  );
}

/** Stands in for every view while the page is logged in with the token from an admin's reset. */
export function AfterResetView(): VNode {
  return (
    <View
      title="Choose a password"
      lead="An admin has seen the token that you logged in with. It ends once you have a password."
    >
      <Card>
        <Form
          submit="Set password"
          onSubmit={async (values) => replaceResetToken(newPassword(values))}
        >
          <PasswordFields />
        </Form>
      </Card>
    </View>
  );
}
