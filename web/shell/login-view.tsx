import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Link, useLocation } from 'wouter-preact';
import { LIMITS } from '../../protocol/limits';
import { withQuery } from '../api/read';
import { hasLapsed, lockout } from '../api/refusal';
import { logIn, logInWithToken, signUp, wantedAddress } from '../api/session';
import { Field, Form } from '../ui/form';
import { View } from '../ui/view';
import { Brand } from './brand';

/** Shown at whatever address was asked for, which opens after logging in. */
export function LoginView(): VNode {
  const [path] = useLocation();
  return (
    <>
      <Brand />
      <p class="muted">Pictures from photographers, the moment they file.</p>
      <div class="card">{path === '/signup' ? <SignUp /> : <LogIn />}</div>
    </>
  );
}

const NAME = {
  name: 'name',
  required: true,
  autocomplete: 'username',
  autocapitalize: 'none',
} as const;

function LogIn(): VNode {
  const [hasToken, setHasToken] = useState(false);
  const [reason] = useState(lockout.peek());
  return (
    <View title="Log in">
      {reason && reason.code !== 'unauthenticated' && <p class="notice warn">{reason.message}</p>}
      {hasLapsed.value && (
        <p class="notice warn" role="alert">
          Your login has ended. Log in again to go on where you were, and to see corrections and
          kills.
        </p>
      )}
      {hasToken ? (
        <Form
          key="token"
          submit="Log in"
          onSubmit={(form) => logInWithToken(form.text('token') ?? '')}
        >
          <Field label="Token" hint="A new market's admin finds it in the file admin.token.">
            <input name="token" type="password" required autocomplete="off" />
          </Field>
        </Form>
      ) : (
        <Form
          key="password"
          submit="Log in"
          onSubmit={(form) => logIn(form.raw('name'), form.raw('password'))}
        >
          <Field label="Name">
            <input {...NAME} />
          </Field>
          <Field label="Password">
            <input name="password" type="password" required autocomplete="current-password" />
          </Field>
        </Form>
      )}
      <details class="fold">
        <summary>Lost your password?</summary>
        <p class="muted">
          Ask this market’s admin to reset your account. You get a token: log in with that, and
          choose a new password. Your coins, pictures and licences stay.
        </p>
      </details>
      <p class="row spread">
        <Link href={withQuery('/signup', { next: wantedAddress() })}>Create an account</Link>
        <button type="button" class="link" onClick={() => setHasToken(!hasToken)}>
          {hasToken ? 'Use a password' : 'Use a token'}
        </button>
      </p>
    </View>
  );
}

function SignUp(): VNode {
  return (
    <View title="Create an account">
      <Form
        submit="Create account"
        onSubmit={(form) => signUp(form.raw('name'), form.raw('password'), form.raw('role'))}
      >
        <fieldset class="choices">
          <legend>I want to</legend>
          <label>
            <input type="radio" name="role" value="customer" defaultChecked /> Buy pictures
          </label>
          <label>
            <input type="radio" name="role" value="photographer" /> Sell pictures
          </label>
        </fieldset>
        <Field
          label="Name"
          hint="Letters, digits and . _ - with no spaces. It is public, and permanent."
        >
          <input {...NAME} maxLength={LIMITS.nameLength} />
        </Field>
        <Field label="Password" hint={`At least ${LIMITS.passwordMinLength} characters.`}>
          <input
            name="password"
            type="password"
            required
            minLength={LIMITS.passwordMinLength}
            autocomplete="new-password"
          />
        </Field>
      </Form>
      <p>
        <Link href={wantedAddress()}>Log in instead</Link>
      </p>
    </View>
  );
}
