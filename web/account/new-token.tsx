import type { VNode } from 'preact';
import type { Role, Scope } from '../../protocol/account';
import type { NewKey } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { invalid, Refusal } from '../api/refusal';
import { me, myAccount } from '../api/session';
import { write } from '../api/write';
import { Field, type Values } from '../ui/form';
import { capitalised, time } from '../ui/format';
import { TokenButton } from './token-button';

const TRADERS: Role[] = ['customer', 'photographer'];

/** Each is offered to the roles that have a use for it, by default all. */
const SCOPES: [scope: Scope, allows: string, roles?: Role[]][] = [
  ['read', 'Pictures, feeds and the wallet'],
  ['download', 'Originals', TRADERS],
  ['subscribe', 'Saved subscriptions'],
  ['buy', 'Orders and caption edits', TRADERS],
  ['publish', 'Publish, correct and kill', ['photographer']],
  ['payout', 'Ask for and cancel payouts', TRADERS],
  ['admin', 'Run the market', ['admin']],
  ['monitor', 'Metrics, and nothing else', ['admin']],
  ['keys', 'Tokens and the profile'],
  ['all', 'Whatever you may do'],
];

/** A day and not a duration, so that a retry asks for the same and is known for a repeat. */
function endOf(day: string | undefined, latest: string | null | undefined): string | undefined {
  if (day === undefined) return undefined;
  const end = new Date(`${day}T23:59:59`).toISOString();
  if (Date.parse(end) <= Date.now()) throw invalid('lastDay', 'That day has passed.');
  if (latest && end > latest) {
    throw invalid('lastDay', `A token cannot outlast your login, which ends on ${time(latest)}.`);
  }
  return end;
}

export function NewToken(): VNode {
  const { role } = myAccount();
  const { scopes: own = [], expiresAt: ownEnd } = me.value?.key ?? {};
  const offered = SCOPES.filter(
    ([scope, , roles]) =>
      (roles?.includes(role) ?? true) && (own.includes('all') || own.includes(scope)),
  );

  async function make(form: Values): Promise<NewKey> {
    const scopes = form.all('scopes');
    if (scopes.length === 0) throw new Refusal('invalid_input', 'Choose at least one scope.');
    const body = {
      label: form.text('label') ?? '',
      scopes,
      expiresAt: endOf(form.text('lastDay'), ownEnd),
      monthlyLimit: form.whole('monthlyLimit'),
    };
    return write<NewKey>('POST', '/v1/keys', body);
  }

  return (
    <TokenButton
      label="New token"
      title="Make a token"
      submit="Make token"
      make={make}
      advice="Keep it as you would a password: whoever has it can act as you, within its scopes."
      ifLost="The token was made, but the reply that held it was lost, and it cannot be shown again. Revoke it in the list, and make another."
    >
      <Field label="Label" hint="Who or what will use it. The ledger keeps this for ever.">
        <input name="label" required maxLength={LIMITS.labelLength} autocomplete="off" />
      </Field>
      <fieldset class="choices account-scopes">
        <legend>Scopes</legend>
        {offered.map(([scope, allows]) => (
          <label key={scope}>
            <input type="checkbox" name="scopes" value={scope} defaultChecked={scope === 'read'} />
            <span>
              {capitalised(scope)} <small>{allows}</small>
            </span>
          </label>
        ))}
      </fieldset>
      {role !== 'admin' && (
        <Field
          label="Monthly limit"
          hint="Optional. The most coins that it may spend in a month, together with any tokens that it makes."
        >
          <input name="monthlyLimit" inputMode="numeric" autocomplete="off" />
        </Field>
      )}
      <Field
        label="Last day"
        hint={
          ownEnd
            ? `If blank, it expires with your login, on ${time(ownEnd)}.`
            : 'If blank, it lasts until it is revoked.'
        }
      >
        <input name="lastDay" type="date" max="9998-12-31" />
      </Field>
    </TokenButton>
  );
}
