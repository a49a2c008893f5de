import type { VNode } from 'preact';
import { LIMITS } from '../../../../protocol/limits';
import { Refusal } from '../api/refusal';
import { me, myAccount } from '../api/session';
import { write } from '../api/write';
import { Field, Form, type Values } from '../ui/form';
import { toast } from '../ui/states';
import { Card } from '../ui/view';

const PASSWORD = {
  type: 'password',
  required: true,
  minLength: LIMITS.passwordMinLength,
  autocomplete: 'new-password',
} as const;

async function setPassword(values: Values): Promise<void> {
  const password = values.raw('password');
  if (password !== values.raw('again')) {
    throw new Refusal('invalid_input', 'The two passwords differ. Type them again.');
  }
  await write('PUT', '/v1/me/password', { password });
  values.form.reset();
  toast('Your password is set.');
}

export function PasswordCard(): VNode {
  const key = me.value?.key;
  const maySet = key?.scopes.includes('all') && key.expiresAt === null;
  return (
    <Card title="Password">
      {maySet ? (
        <Form submit="Set password" onSubmit={setPassword}>
          {/* Tells a password manager whose password this is. */}
          <input hidden readOnly autocomplete="username" value={myAccount().name} />
          <div class="fields">
            <Field label="New password" hint={`At least ${LIMITS.passwordMinLength} characters.`}>
              <input name="password" {...PASSWORD} />
            </Field>
            <Field label="Type it again">
              <input name="again" {...PASSWORD} />
            </Field>
          </div>
          <p class="muted">
            It replaces any password that you had. Tokens and other logins keep working, so revoke
            any that may have leaked.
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
